/* A 64 KiB BIOS image. It is read-only, so variables go to low RAM and must start as zero. */
SECTIONS {
  .bss 0x10000 (NOLOAD) : { *(.bss*) }
  .text 0xf0000 : {
    *(.boot) *(.text*) *(.rodata*)
    . = 0xfff0;
    *(.reset)
  }
  .data : { *(.data*) }
  /DISCARD/ : { *(*) }
}
ASSERT(SIZEOF(.data) == 0, "the ROM cannot have initialized variables")
