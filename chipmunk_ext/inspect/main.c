// cpx-inspect's command line.
#include "../src/base/text.h"
#include "../src/format/file.h"
#include "../src/format/table.h"
#include "inspect.h"

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

static const char usage[] =
    "Usage: cpx-inspect FILE          sum up a save or a replay\n"
    "       cpx-inspect --json FILE   print all that is in it\n"
    "       cpx-inspect --diff A B    list the differences between two saves\n"
    "       cpx-inspect --help | --version\n"
    "The exit status is 0, or 1 if the saves differ, or 2 if a file cannot be read.\n";

static cpxStatus checkSave(cpxSlice save) {
    static cpxTable table; // Too large for some stacks.
    cpxSaveIndex index;
    cpxSaveSummary summary;
    cpxStatus status = cpxPeekSave(save, &summary, TOOL);
    if (status == CPX_OK) status = cpxIndexSave(&index, save, TOOL);
    for (size_t i = 0; status == CPX_OK && i < index.tableCount; i++) {
        cpxOpenTable(&table, &index, i);
        while (cpxNextCells(&table)) continue;
        status = cpxCheckTable(&table, TOOL);
    }
    return status;
}

/// A file's name may come from a stranger too.
static cpxMessage printablePath(const char *path) {
    cpxMessage copy;
    (void)snprintf(copy.text, sizeof copy.text, "%s", path);
    cpxMakePrintable(copy.text);
    return copy;
}

/// Close it whatever happens.
static bool openDocument(Document *document, const char *path) {
    cpxStatus status = cpxReadFile(path, &document->contents, TOOL);
    document->bytes = (cpxSlice){document->contents.items, document->contents.count};
    document->isReplay = cpxFileKindOf(document->bytes) == CPX_FILE_REPLAY;
    if (status == CPX_OK)
        status = document->isReplay ? cpxRecordingRead(&document->recording, document->bytes, TOOL)
                                    : checkSave(document->bytes);
    for (size_t i = 0; status == CPX_OK && i < document->recording.saves.count; i++)
        status = checkSave(document->recording.saves.items[i].bytes);
    if (status != CPX_OK)
        (void)fprintf(stderr, "%s (%s)\n", cpxGetError(), printablePath(path).text);
    return status == CPX_OK;
}

static void closeDocument(Document *document) {
    cpxRecordingFree(&document->recording);
    cpxFree(document->contents.items);
}

static bool succeeded(cpxStatus status) {
    if (status != CPX_OK) (void)fprintf(stderr, "%s\n", cpxGetError());
    return status == CPX_OK;
}

static int show(const char *path, cpxStatus (*print)(const Document *)) {
    Document document = {0};
    const bool isShown = openDocument(&document, path) && succeeded(print(&document));
    closeDocument(&document);
    return isShown ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static bool printDifference(const char *difference, void *context) {
    *(bool *)context = true;
    return puts(difference) >= 0;
}

static bool isSave(const Document *document, const char *path) {
    if (document->isReplay)
        (void)fprintf(stderr, TOOL ": %s is a replay; --diff takes two saves\n",
                      printablePath(path).text);
    return !document->isReplay;
}

static int compare(const char *firstPath, const char *secondPath) {
    Document first = {0}, second = {0};
    bool differ = false;
    const bool isCompared =
        openDocument(&first, firstPath) && isSave(&first, firstPath) &&
        openDocument(&second, secondPath) && isSave(&second, secondPath) &&
        succeeded(cpxEachDifference(first.bytes, second.bytes, printDifference, &differ, TOOL));
    closeDocument(&first);
    closeDocument(&second);
    return !isCompared ? EXIT_TROUBLE : differ ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

static int obey(int count, char **words) {
    if (count == 1 && words[0][0] != '-') return show(words[0], printSummary);
    if (count == 2 && !strcmp(words[0], "--json")) return show(words[1], printJson);
    if (count == 3 && !strcmp(words[0], "--diff")) return compare(words[1], words[2]);
    if (count == 1 && !strcmp(words[0], "--version")) {
        printf(TOOL " %d.%d.%d\n", CPX_VERSION_MAJOR, CPX_VERSION_MINOR, CPX_VERSION_PATCH);
        return EXIT_SUCCESS;
    }
    const bool isHelp = count == 1 && !strcmp(words[0], "--help");
    (void)fputs(usage, isHelp ? stdout : stderr);
    return isHelp ? EXIT_SUCCESS : EXIT_TROUBLE;
}

#ifdef _WIN32
#include <windows.h>

/// Windows gives main its arguments in a code page that may lack their letters.
static void recodeAsUtf8(int count, char **arguments) {
    enum { MOST_ARGUMENTS = 4, MOST_BYTES = 4096 };
    static char texts[MOST_ARGUMENTS][MOST_BYTES];
    int wideCount = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wideCount);
    for (int i = 1; wide && wideCount == count && i < count && i < MOST_ARGUMENTS; i++) {
        if (WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, texts[i], MOST_BYTES, NULL, NULL))
            arguments[i] = texts[i];
    }
    LocalFree(wide);
}
#endif

int main(int count, char **arguments) {
#ifdef _WIN32
    recodeAsUtf8(count, arguments);
#endif
    const int status = obey(count - 1, arguments + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    perror(TOOL ": cannot print");
    return EXIT_TROUBLE;
}
