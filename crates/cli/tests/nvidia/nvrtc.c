// An NVRTC of the major release that RELEASE gives, that tells which GPUs it knows, and compiles nothing.

int nvrtcVersion(int* major, int* minor) { *major = RELEASE; *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 2; return 0; }

int nvrtcGetSupportedArchs(int* capabilities) {
    capabilities[0] = RELEASE >= 13 ? 75 : 50;
    capabilities[1] = RELEASE >= 13 ? 120 : 90;
    return 0;
}

void nvrtcGetErrorString(void) {}
void nvrtcCreateProgram(void) {}
void nvrtcCompileProgram(void) {}
void nvrtcDestroyProgram(void) {}
void nvrtcGetProgramLogSize(void) {}
void nvrtcGetProgramLog(void) {}
void nvrtcGetCUBINSize(void) {}
void nvrtcGetCUBIN(void) {}
void nvrtcGetPTXSize(void) {}
void nvrtcGetPTX(void) {}
