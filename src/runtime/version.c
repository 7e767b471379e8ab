#include "../../include/kiln.h"

const char* kiln_version(void) { return KILN_VERSION_STRING; }

uint32_t kiln_version_number(void) { return KILN_VERSION_NUMBER; }
