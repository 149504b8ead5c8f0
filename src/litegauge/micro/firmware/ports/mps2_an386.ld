/* The memory of QEMU's mps2-an386. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(on_reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);
PROVIDE(__dso_handle = 0); /* C++ passes it on when it registers a global's destructor. */

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } > FLASH

  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(16) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.* COMMON)
    bss_end = .;
  } > RAM AT > RAM
  end = ALIGN(8); /* The C library's heap starts here, if a log through stdio wants one. */
}
