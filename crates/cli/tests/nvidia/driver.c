// A driver with one GPU that can be listed, and does nothing else.
// The environment gives its release, its compute capability, and the result of starting it.
#include <stdlib.h>
#include <string.h>

static int setting(const char* name) { return atoi(getenv(name)); }

int cuInit(unsigned flags) { return setting("MOCK_START"); }
int cuDriverGetVersion(int* version) { *version = setting("MOCK_DRIVER"); return 0; }
int cuGetErrorString(int error, const char** text) { *text = "the mock refuses"; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int index) { *device = index; return 0; }
int cuDeviceGetName(char* name, int len, int device) { strncpy(name, "Mock", len); return 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) { *context = (void*)1; return 0; }
int cuCtxGetCurrent(void** context) { *context = (void*)1; return 0; }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    enum { WARP_SIZE = 10, MAJOR = 75, MINOR = 76 };
    switch (attribute) {
        case WARP_SIZE: *value = 32; break;
        case MAJOR: *value = setting("MOCK_CAPABILITY") / 10; break;
        case MINOR: *value = setting("MOCK_CAPABILITY") % 10; break;
        default: *value = 1024;
    }
    return 0;
}
