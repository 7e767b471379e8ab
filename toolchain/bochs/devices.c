// The guest's links to the host: two printer ports, a disk and the power switch.
#include "rom.h"

enum {
  OUTPUT_PRINTER = 0x378,
  STATUS_PRINTER = 0x278,
  PRINTER_CONTROL = 2,  // An offset from the data port.
  PRINTER_READY = 0x0c,
  PRINTER_STROBE = 0x01,
  SHUTDOWN_PORT = 0x8900,
};

enum {
  ATA_DATA = 0x1f0,
  ATA_SECTOR_COUNT = 0x1f2,
  ATA_ADDRESS = 0x1f3,  // Three ports, low byte first.
  ATA_DRIVE = 0x1f6,
  ATA_COMMAND = 0x1f7,  // Reads as the status.
  ATA_MASTER_BY_LBA = 0xe0,
  ATA_READ = 0x20,
  ATA_BUSY = 0x80,
  ATA_ERROR = 0x01,
  ATA_MAX_SECTORS = 255,
};

static void out(uint16_t port, uint8_t value) {
  __asm__ volatile("outb %0, %1" : : "a"(value), "d"(port));
}

static uint8_t in(uint16_t port) {
  uint8_t value;
  __asm__ volatile("inb %1, %0" : "=a"(value) : "d"(port));
  return value;
}

static void send(uint16_t printer, char byte) {
  out(printer, byte);
  out(printer + PRINTER_CONTROL, PRINTER_READY | PRINTER_STROBE);
  out(printer + PRINTER_CONTROL, PRINTER_READY);
}

void write_output(const char* text, size_t size) {
  for (size_t i = 0; i < size; i++) send(OUTPUT_PRINTER, text[i]);
}

void print(const char* text) {
  for (; *text != '\0'; text++) send(OUTPUT_PRINTER, *text);
}

void print_hex(uint64_t value) {
  if (value >= 16) print_hex(value / 16);
  send(OUTPUT_PRINTER, "0123456789abcdef"[value % 16]);
}

static void read_next_sector(char* destination) {
  while (in(ATA_COMMAND)&ATA_BUSY) continue;
  if (in(ATA_COMMAND)&ATA_ERROR) {
    print("Bochs: cannot read the program\n");
    power_off(126);
  }
  size_t words = SECTOR_BYTES / 4;
  __asm__ volatile("rep insl" : "+D"(destination), "+c"(words) : "d"(ATA_DATA) : "memory");
}

void read_disk(uint64_t offset, void* destination, size_t size) {
  const size_t sectors = (size + SECTOR_BYTES - 1) / SECTOR_BYTES;
  for (size_t i = 0; i < sectors; i++) {
    if (i % ATA_MAX_SECTORS == 0) {
      const uint64_t first = offset / SECTOR_BYTES + i;
      out(ATA_DRIVE, ATA_MASTER_BY_LBA);
      out(ATA_SECTOR_COUNT, sectors - i < ATA_MAX_SECTORS ? sectors - i : ATA_MAX_SECTORS);
      for (int byte = 0; byte < 3; byte++) out(ATA_ADDRESS + byte, first >> 8 * byte);
      out(ATA_COMMAND, ATA_READ);
    }
    read_next_sector((char*)destination + i * SECTOR_BYTES);
  }
}

void power_off(uint8_t exit_status) {
  if (exit_status >= 100) send(STATUS_PRINTER, '0' + exit_status / 100);
  if (exit_status >= 10) send(STATUS_PRINTER, '0' + exit_status / 10 % 10);
  send(STATUS_PRINTER, '0' + exit_status % 10);
  for (const char* word = "Shutdown"; *word != '\0'; word++) out(SHUTDOWN_PORT, *word);
  for (;;) __asm__ volatile("hlt");
}
