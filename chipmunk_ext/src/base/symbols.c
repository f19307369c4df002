// Reading the running executable's symbol table.
#include "symbols.h"

#ifdef __linux__

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

/// From C++'s runtime, which a C game lacks.
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle")
    __attribute__((weak));

static bool readAt(FILE *file, uint64_t offset, void *into, size_t size) {
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(into, size, 1, file) == 1;
}

/// What the loader added to the file's addresses.
static uintptr_t loadOffset(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): libc gives the address as a number
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
        if (segments[i].p_type == PT_PHDR) return (uintptr_t)segments - segments[i].p_vaddr;
    }
    return 0;
}

static bool readName(FILE *file, uint64_t offset, cpxSymbol *symbol) {
    char name[1024];
    // Names end in a zero byte, so what is read after one does not show.
    if (fseek(file, (long)offset, SEEK_SET) != 0 || !fgets(name, sizeof name, file)) return false;
    char *plain = demangle && name[0] == '_' ? demangle(name, NULL, NULL, NULL) : NULL;
    (void)snprintf(symbol->name, sizeof symbol->name, "%.119s", plain ? plain : name);
    free(plain);
    return true;
}

static bool search(FILE *file, uintptr_t address, cpxSymbol *symbol) {
    ElfW(Ehdr) header;
    ElfW(Shdr) table = {0}, names;
    if (!readAt(file, 0, &header, sizeof header)) return false;
    for (size_t i = 0; table.sh_type != SHT_SYMTAB; i++) {
        if (i == header.e_shnum ||
            !readAt(file, header.e_shoff + i * sizeof table, &table, sizeof table))
            return false;
    }
    if (!readAt(file, header.e_shoff + table.sh_link * sizeof names, &names, sizeof names) ||
        fseek(file, (long)table.sh_offset, SEEK_SET) != 0)
        return false;
    ElfW(Sym) entry;
    for (size_t i = 0; i < table.sh_size / sizeof entry; i++) {
        if (fread(&entry, sizeof entry, 1, file) != 1) return false;
        symbol->offset = address - entry.st_value;
        if (ELF32_ST_TYPE(entry.st_info) == STT_OBJECT && symbol->offset < entry.st_size)
            return readName(file, names.sh_offset + entry.st_name, symbol);
    }
    return false;
}

bool cpxFindVariable(const void *address, cpxSymbol *symbol) {
    FILE *file = fopen("/proc/self/exe", "rb");
    if (!file) return false;
    const bool isFound = search(file, (uintptr_t)address - loadOffset(), symbol);
    (void)fclose(file);
    return isFound;
}

#else

bool cpxFindVariable(const void *address, cpxSymbol *symbol) {
    (void)address, (void)symbol;
    return false;
}

#endif
