// Compiled alone: it chooses what the system's headers declare.
#if !defined(_WIN32) && !defined(_XOPEN_SOURCE)
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE // NOLINT(bugprone-reserved-identifier): for flock
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 // NOLINT(bugprone-reserved-identifier): for files over 2 GiB
#endif

#include "file.h"

#include "../base/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { MOST_PATH = 4096 };

typedef struct Path {
    char text[MOST_PATH];
} Path;

/// The first `length` bytes of `start`, and then `end`. It sets errno if they do not fit.
static bool joinPath(Path *path, const char *start, size_t length, const char *end) {
    const size_t endSize = strlen(end) + 1;
    if (length + endSize > MOST_PATH) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(path->text, start, length);
    memcpy(path->text + length, end, endSize);
    return true;
}

/// How many bytes come before the file's own name.
static size_t folderLength(const char *path) {
#ifdef _WIN32
    const char *separators = "/\\:";
#else
    const char *separators = "/";
#endif
    size_t length = strlen(path);
    while (length && !strchr(separators, path[length - 1])) length--;
    return length;
}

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

static int64_t sizeOf(FILE *file) {
    return _filelengthi64(_fileno(file));
}

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static void setErrno(void) {
    const DWORD reason = GetLastError();
    errno = reason == ERROR_FILE_EXISTS ? EEXIST : reason == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
}

/// Windows names only a file that is open, so a link's missing target is made for that moment.
static bool followLinks(const char *path, Path *target) {
    wchar_t wide[MOST_PATH];
    if (!widen(path, wide, MOST_PATH)) return false;
    const DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return joinPath(target, "", 0, path);
    HANDLE handle = CreateFileW(wide, GENERIC_WRITE, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        setErrno();
        return false;
    }
    const bool wasMissing = GetLastError() != ERROR_ALREADY_EXISTS;
    const DWORD length = GetFinalPathNameByHandleW(handle, wide, MOST_PATH, 0);
    CloseHandle(handle);
    const bool isNamed = length > 0 && length < MOST_PATH;
    if (isNamed && wasMissing) DeleteFileW(wide);
    errno = length ? ENAMETOOLONG : EACCES;
    return isNamed &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, target->text, MOST_PATH, NULL, NULL);
}

static int openExisting(const char *path) {
    wchar_t wide[MOST_PATH];
    return widen(path, wide, MOST_PATH) ? _wopen(wide, _O_WRONLY | _O_NOINHERIT) : -1;
}

static bool isSpecial(const char *path) {
    wchar_t wide[MOST_PATH];
    struct _stat status;
    return widen(path, wide, MOST_PATH) && _wstat(wide, &status) == 0 &&
           (status.st_mode & _S_IFMT) != _S_IFREG;
}

/// Sharing nothing, this opens only a file that nobody else has open.
static void removeIfAbandoned(const char *path) {
    wchar_t wide[MOST_PATH];
    if (!widen(path, wide, MOST_PATH)) return;
    HANDLE handle = CreateFileW(wide, DELETE, 0, NULL, OPEN_EXISTING,
                                FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
}

static int createLike(const char *path, const char *model) {
    (void)model;
    wchar_t wide[MOST_PATH];
    if (!widen(path, wide, MOST_PATH)) return -1;
    // Unlike _wopen, this lets the file be renamed while it is open.
    HANDLE handle =
        CreateFileW(wide, GENERIC_WRITE, SHARE_ALL, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        setErrno();
        return -1;
    }
    const int file = _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_BINARY | _O_NOINHERIT);
    if (file >= 0) return file;
    CloseHandle(handle);
    DeleteFileW(wide);
    return -1;
}

static long writeSome(int file, cpxSlice contents) {
    return _write(file, contents.bytes, (unsigned)contents.size);
}

static bool seekTo(int file, size_t offset, int origin) {
    return _lseeki64(file, (int64_t)offset, origin) >= 0;
}

static bool reachDisk(int file) {
    return _commit(file) == 0;
}

static bool closeFile(int file) {
    return _close(file) == 0;
}

static bool renameOver(int file, const char *from, const char *to) {
    (void)file;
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

#include <sys/file.h>
#include <unistd.h>

FILE *cpxOpenFile(const char *path, const char *mode) {
    return fopen(path, mode);
}

static int64_t sizeOf(FILE *file) {
    struct stat status;
    return fstat(fileno(file), &status) == 0 ? status.st_size : -1;
}

/// Unlike realpath, it follows a link whose target does not exist yet.
static bool followLinks(const char *path, Path *target) {
    enum { MOST_LINKS = 40 };
    if (!joinPath(target, "", 0, path)) return false;
    for (int i = 0; i <= MOST_LINKS; i++) {
        Path link;
        const ssize_t length = readlink(target->text, link.text, MOST_PATH - 1);
        if (length < 0) return true;
        link.text[length] = '\0';
        const size_t kept = link.text[0] == '/' ? 0 : folderLength(target->text);
        if (!joinPath(target, target->text, kept, link.text)) return false;
    }
    errno = ELOOP;
    return false;
}

static int openExisting(const char *path) {
    return open(path, O_WRONLY | O_CLOEXEC);
}

static bool isSpecial(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/// A file may be renamed or removed between its being opened and locked.
static bool isNamed(int file, const char *path) {
    struct stat own, named;
    return fstat(file, &own) == 0 && lstat(path, &named) == 0 && own.st_ino == named.st_ino;
}

/// A temporary file's writer holds a lock on it, which ends with the process.
static void removeIfAbandoned(const char *path) {
#ifdef __EMSCRIPTEN__
    return; // Its locks always succeed.
#endif
    const int file = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return;
    if (flock(file, LOCK_EX | LOCK_NB) == 0 && isNamed(file, path)) (void)unlink(path);
    (void)close(file);
}

static int createLike(const char *path, const char *model) {
    struct stat status;
    const bool hasModel = stat(model, &status) == 0;
    const mode_t mode = hasModel ? status.st_mode & 0777 : 0666;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0) return -1;
    if (hasModel) (void)fchmod(file, mode);
    // On a file system with no locks, nobody takes it for abandoned either.
    if (flock(file, LOCK_EX | LOCK_NB) == 0 ? isNamed(file, path) : errno != EWOULDBLOCK)
        return file;
    (void)close(file);
    errno = EEXIST;
    return -1;
}

static long writeSome(int file, cpxSlice contents) {
    return (long)write(file, contents.bytes, contents.size);
}

static bool seekTo(int file, size_t offset, int origin) {
    return lseek(file, (off_t)offset, origin) >= 0;
}

/// Some file systems have no such thing.
static bool reachDisk(int file) {
    return fsync(file) == 0 || errno == EINVAL;
}

static bool closeFile(int file) {
    return close(file) == 0;
}

static bool renameOver(int file, const char *from, const char *to) {
    if (rename(from, to) != 0) return false;
    (void)flock(file, LOCK_UN);
    // The new name outlasts a power cut only once its folder is on the disk. The old file is gone
    // by now, so a folder that cannot be synced is no failure.
    Path path;
    const int folder =
        joinPath(&path, to, folderLength(to), ".") ? open(path.text, O_RDONLY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        (void)reachDisk(folder);
        (void)closeFile(folder);
    }
    return true;
}

static void removeFile(const char *path) {
    (void)unlink(path);
}

#endif

/// `verb` is "read" or "write".
static cpxStatus failFile(const char *verb, const char *path, const char *caller) {
    return cpxFail(CPX_ERROR_IO, caller,
                   "cannot %s \"%.300s\": %s; check the path, its permissions and the disk", verb,
                   path, strerror(errno));
}

/// A pipe has no size, and a recording grows, so it reads until the end whatever the size says.
static cpxStatus readOpenFile(FILE *file, const char *path, cpxBytes *contents,
                              const char *caller) {
    enum { LEAST_READ = 1 << 16 };
    const int64_t size = sizeOf(file);
    for (size_t wanted = CPX_HEADER_BYTES;;) {
        uint8_t *out = cpxBytesRoom(contents, wanted);
        if (!out) return cpxFailMemory(caller);
        contents->count += fread(out, 1, wanted, file);
        if (ferror(file)) return failFile("read", path, caller);
        const size_t count = contents->count;
        if (cpxFileKindOf((cpxSlice){contents->items, count}) == CPX_FILE_UNKNOWN) return CPX_OK;
        if (size > CPX_MOST_FILE_BYTES || count > CPX_MOST_FILE_BYTES)
            return cpxFail(CPX_ERROR_FORMAT, caller,
                           "\"%.300s\" is over the limit of 1 GiB; use another file", path);
        if (feof(file)) return CPX_OK;
        // Asking for a byte more than there should be finds the end.
        const size_t expected =
            size > (int64_t)count ? (size_t)size : count + count / 2 + LEAST_READ;
        wanted = (expected < CPX_MOST_FILE_BYTES ? expected : CPX_MOST_FILE_BYTES) + 1 - count;
    }
}

cpxStatus cpxReadFile(const char *path, cpxBytes *contents, const char *caller) {
    FILE *file = cpxOpenFile(path, "rb");
    if (!file) return failFile("read", path, caller);
    const cpxStatus status = readOpenFile(file, path, contents, caller);
    (void)fclose(file);
    return status;
}

bool cpxWriteOutput(cpxOutput output, cpxSlice contents) {
    while (contents.size) {
        const long written = writeSome(output.descriptor, contents);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        contents = (cpxSlice){contents.bytes + written, contents.size - (size_t)written};
    }
    return true;
}

bool cpxRewriteOutput(cpxOutput output, size_t offset, cpxSlice contents) {
    return seekTo(output.descriptor, offset, SEEK_SET) && cpxWriteOutput(output, contents) &&
           seekTo(output.descriptor, 0, SEEK_END);
}

bool cpxCloseOutput(cpxOutput output) {
    return closeFile(output.descriptor);
}

/// A rename asks only for the folder's permission, so the file's own is tried first.
static bool mayWrite(const char *path) {
    const int file = openExisting(path);
    return file >= 0 ? closeFile(file) : errno == ENOENT;
}

/// The name has a hash of the target's, which may be as long as a name can be. It takes the place
/// of what a killed process left, and passes over the file of a writer that is still at work.
static int createBeside(const char *target, Path *made) {
    enum { TRIES = 1000 };
    const size_t folder = folderLength(target);
    uint64_t hash = 0;
    for (const char *at = target + folder; *at; at++) hash = cpxMix(hash, (uint8_t)*at);
    int file = -1;
    errno = EEXIST;
    for (int i = 0; i < TRIES && file < 0 && errno == EEXIST; i++) {
        char name[48];
        (void)snprintf(name, sizeof name, "cpx-%08x-%d.tmp", (unsigned)hash, i);
        if (!joinPath(made, target, folder, name)) break;
        removeIfAbandoned(made->text);
        file = createLike(made->text, target);
    }
    return file;
}

cpxStatus cpxReplaceFile(const char *path, cpxSlice contents, cpxOutput *kept, const char *caller) {
    if (contents.size > CPX_MOST_FILE_BYTES)
        return cpxFail(CPX_ERROR_RANGE, caller, "the file would be over 1 GiB; archive less");
    if (!*path || isSpecial(path))
        return cpxFail(CPX_ERROR_IO, caller,
                       "cannot write \"%.300s\": it is not a regular file; pass a file's path",
                       path);
    Path target, temporary;
    if (!mayWrite(path) || !followLinks(path, &target)) return failFile("write", path, caller);
    const cpxOutput output = {createBeside(target.text, &temporary)};
    if (output.descriptor < 0) return failFile("write", path, caller);

    // It stays open for as long as it has the temporary name, or it would look abandoned.
    const bool isReplaced = cpxWriteOutput(output, contents) && reachDisk(output.descriptor) &&
                            renameOver(output.descriptor, temporary.text, target.text);
    const cpxStatus status = isReplaced ? CPX_OK : failFile("write", path, caller);
    if (!isReplaced) removeFile(temporary.text);
    if (isReplaced && kept) {
        *kept = output;
    } else {
        (void)cpxCloseOutput(output);
    }
    return status;
}
