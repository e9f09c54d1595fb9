/* Arm's MPS2 board, as QEMU models it. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
  SPARE (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}

ENTRY(eplc_reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : ALIGN(4) {
    eplc_constructors = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    eplc_constructors_end = .;
  } > FLASH
  .data : ALIGN(8) { eplc_data = .; *(.data*) . = ALIGN(4); eplc_data_end = .; } > RAM AT > FLASH
  .bss (NOLOAD) : ALIGN(8) { eplc_bss = .; *(.bss*) *(COMMON) . = ALIGN(4); eplc_bss_end = .; } > RAM
}

eplc_data_image = LOADADDR(.data);
eplc_stack_end = ORIGIN(RAM) + LENGTH(RAM);
eplc_stack = eplc_stack_end - 256K;
eplc_spare = ORIGIN(SPARE);
eplc_spare_end = ORIGIN(SPARE) + LENGTH(SPARE);
ASSERT(eplc_bss_end <= eplc_stack, "the state leaves no room for the stack")
