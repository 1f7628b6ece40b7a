# shellcheck shell=bash
# Tells what a library or program was built for from its contents, since it may not be this machine.

# bytes FILE OFFSET COUNT prints them in hexadecimal.
bytes() { od -An -v -tx1 -j "$2" -N "$3" "$1" 2>/dev/null | tr -d ' \n'; }

# Prints nothing for a file that is neither ELF nor Mach-O.
architecture() {
    local code
    case $(bytes "$1" 0 4) in
        7f454c46) code=elf-$(bytes "$1" 4 1)-$(bytes "$1" 18 2) ;;
        c[ef]faedfe) code=macho-$(bytes "$1" 4 4) ;;
        cafebab[ef]) code="several architectures" ;;
        *) return 0 ;;
    esac
    case $code in
        elf-02-3e00) echo x86-64 ;;
        elf-02-b700) echo arm64 ;;
        elf-01-0300) echo "32-bit x86" ;;
        elf-01-2800) echo "32-bit Arm" ;;
        macho-07000001) echo "macOS on x86-64" ;;
        macho-0c000001) echo "macOS on arm64" ;;
        macho-07000000) echo "macOS on 32-bit x86" ;;
        *) echo "$code" ;;
    esac
}

is_for_android() { has_text "$1" -e .note.android.ident; }
