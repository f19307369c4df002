#if !defined(_WIN32) && !defined(_XOPEN_SOURCE)
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#endif

#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { MOST_PATH = 4096 };

typedef struct Path {
    char text[MOST_PATH];
} Path;

// What differs from system to system. Each sets errno if it fails.

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

static bool widen(const char *text, wchar_t *wide, int room) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, room)) return true;
    errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
    return false;
}

FILE *cpxOpenFile(const char *path, const char *mode) {
    wchar_t widePath[MOST_PATH], wideMode[8];
    if (!widen(path, widePath, MOST_PATH) || !widen(mode, wideMode, 8)) return NULL;
    return _wfopen(widePath, wideMode);
}

static const char *followLinks(const char *path, Path *room) {
    (void)room;
    return path;
}

static bool isSpecial(const char *path) {
    wchar_t wide[MOST_PATH];
    struct _stat status;
    return widen(path, wide, MOST_PATH) && _wstat(wide, &status) == 0 &&
           (status.st_mode & _S_IFMT) != _S_IFREG;
}

static unsigned long processNumber(void) {
    return GetCurrentProcessId();
}

static int createLike(const char *path, const char *model) {
    (void)model;
    wchar_t wide[MOST_PATH];
    if (!widen(path, wide, MOST_PATH)) return -1;
    return _wopen(wide, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
}

static long writeSome(int file, cpxSlice contents) {
    return _write(file, contents.bytes, (unsigned)contents.size);
}

static bool reachDisk(int file) {
    return _commit(file) == 0;
}

static bool closeFile(int file) {
    return _close(file) == 0;
}

static bool renameOver(const char *from, const char *to) {
    wchar_t wideFrom[MOST_PATH], wideTo[MOST_PATH];
    if (!widen(from, wideFrom, MOST_PATH) || !widen(to, wideTo, MOST_PATH)) return false;
    if (MoveFileExW(wideFrom, wideTo, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    errno = EACCES;
    return false;
}

static void removeFile(const char *path) {
    wchar_t wide[MOST_PATH];
    if (widen(path, wide, MOST_PATH)) _wunlink(wide);
}

#else

#include <limits.h>
#include <unistd.h>

#ifdef PATH_MAX
_Static_assert(PATH_MAX <= MOST_PATH, "realpath may write this much");
#endif

FILE *cpxOpenFile(const char *path, const char *mode) {
    return fopen(path, mode);
}

static const char *followLinks(const char *path, Path *room) {
    return realpath(path, room->text) ? room->text : path;
}

static bool isSpecial(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static unsigned long processNumber(void) {
    return (unsigned long)getpid();
}

static int createLike(const char *path, const char *model) {
    struct stat status;
    const bool hasModel = stat(model, &status) == 0;
    const mode_t mode = hasModel ? status.st_mode & 0777 : 0666;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0 && hasModel) (void)fchmod(file, mode);
    return file;
}

static long writeSome(int file, cpxSlice contents) {
    return (long)write(file, contents.bytes, contents.size);
}

/// Some file systems have no such thing.
static bool reachDisk(int file) {
    return fsync(file) == 0 || errno == EINVAL;
}

static bool closeFile(int file) {
    return close(file) == 0;
}

static bool renameOver(const char *from, const char *to) {
    return rename(from, to) == 0;
}

static void removeFile(const char *path) {
    (void)unlink(path);
}

#endif

cpxStatus cpxFailFile(const char *verb, const char *path, const char *caller) {
    return cpxFail(CPX_ERROR_IO, caller,
                   "cannot %s \"%.300s\": %s; check the path, its permissions and the disk", verb,
                   path, strerror(errno));
}

static cpxStatus readOpenFile(FILE *file, const char *path, cpxBytes *contents,
                              const char *caller) {
    enum { LEAST_READ = 1 << 16 };
    for (size_t wanted = CPX_HEADER_BYTES;; wanted = LEAST_READ + contents->count / 2) {
        uint8_t *out = cpxBytesRoom(contents, wanted);
        if (!out) return cpxFailMemory(caller);
        contents->count += fread(out, 1, wanted, file);
        if (ferror(file)) return cpxFailFile("read", path, caller);
        if (contents->count > CPX_MOST_FILE_BYTES)
            return cpxFail(CPX_ERROR_FORMAT, caller,
                           "\"%.300s\" is over the limit of 1 GiB; use another file", path);
        const cpxSlice start = {contents->items, contents->count};
        if (feof(file) || cpxFileKindOf(start) == CPX_FILE_UNKNOWN) return CPX_OK;
    }
}

cpxStatus cpxReadFile(const char *path, cpxBytes *contents, const char *caller) {
    FILE *file = cpxOpenFile(path, "rb");
    if (!file) return cpxFailFile("read", path, caller);
    const cpxStatus status = readOpenFile(file, path, contents, caller);
    (void)fclose(file);
    return status;
}

/// Another thread, or a process that was killed, may have one of the names.
static int createBeside(const char *path, Path *made) {
    enum { TRIES = 1000 };
    int file = -1;
    errno = EEXIST;
    for (int i = 0; i < TRIES && file < 0 && errno == EEXIST; i++) {
        const int length =
            snprintf(made->text, MOST_PATH, "%s.%lu-%d.tmp", path, processNumber(), i);
        errno = ENAMETOOLONG;
        if (length > 0 && length < MOST_PATH) file = createLike(made->text, path);
    }
    return file;
}

static bool writeAndClose(int file, cpxSlice contents) {
    while (contents.size) {
        const long written = writeSome(file, contents);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) break;
        contents = (cpxSlice){contents.bytes + written, contents.size - (size_t)written};
    }
    if (!contents.size && reachDisk(file)) return closeFile(file);
    const int reason = errno;
    closeFile(file);
    errno = reason;
    return false;
}

cpxStatus cpxReplaceFile(const char *path, cpxSlice contents, const char *caller) {
    Path resolved, temporary;
    const char *target = followLinks(path, &resolved);
    if (!*path || isSpecial(target))
        return cpxFail(CPX_ERROR_IO, caller,
                       "cannot write \"%.300s\": it is not a regular file; pass a file's path",
                       path);
    const int file = createBeside(target, &temporary);
    if (file < 0) return cpxFailFile("write", path, caller);
    if (writeAndClose(file, contents) && renameOver(temporary.text, target)) return CPX_OK;
    const cpxStatus status = cpxFailFile("write", path, caller);
    removeFile(temporary.text);
    return status;
}
