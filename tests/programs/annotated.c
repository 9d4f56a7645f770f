/* A program for the real nsys to record: every form of NVTX event, on two threads and in two
 * processes. With a number, it instead pushes and pops that many ranges. */
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void nap(void) { nanosleep(&(struct timespec){0, 2000000}, NULL); }

static nvtxEventAttributes_t attributes(const char *text) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = text};
}

static void mark_scalars(nvtxDomainHandle_t domain) {
    static const nvtxEventAttributes_t scalars[] = {
        {.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, .payload.ullValue = UINT64_MAX - 1},
        {.payloadType = NVTX_PAYLOAD_TYPE_INT64, .payload.llValue = -5000000000},
        {.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE, .payload.dValue = 0.1},
        {.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, .payload.uiValue = UINT32_MAX - 1},
        {.payloadType = NVTX_PAYLOAD_TYPE_INT32, .payload.iValue = -7},
        {.payloadType = NVTX_PAYLOAD_TYPE_FLOAT, .payload.fValue = 0.1F},
    };
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        nvtxEventAttributes_t mark = attributes("scalar");
        mark.payloadType = scalars[i].payloadType;
        mark.payload = scalars[i].payload;
        mark.category = (uint32_t)i;
        mark.colorType = NVTX_COLOR_ARGB;
        mark.color = 0xFF00FF00;
        nvtxDomainMarkEx(domain, &mark);
    }
}

static void mark_struct(nvtxDomainHandle_t domain) {
    typedef struct {
        int8_t tiny;
        uint16_t small;
        int negative;
        size_t bytes;
        uint64_t large;
    } Message;
    static const nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT8, .name = "tiny"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT16,
         .name = "small",
         .offset = offsetof(Message, small)},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT, .name = "Peer rank"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_SIZE, .name = "Message size [bytes]"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
         .name = "large",
         .offset = offsetof(Message, large)},
    };
    nvtxPayloadSchemaAttr_t schema = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE,
                                      .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
                                      .entries = entries,
                                      .numEntries = sizeof entries / sizeof *entries,
                                      .payloadStaticSize = sizeof(Message)};
    Message message = {-3, 65000, -1, 1 << 20, UINT64_MAX};
    nvtxPayloadData_t data = {nvtxPayloadSchemaRegister(domain, &schema), sizeof message, &message};
    nvtxEventAttributes_t mark = attributes("struct");
    mark.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    mark.reserved0 = 1;
    mark.payload.ullValue = (uintptr_t)&data;
    nvtxDomainMarkEx(domain, &mark);
}

static void *end_elsewhere(void *range) {
    nvtxNameOsThreadA((uint32_t)gettid(), "worker");
    nvtxRangePushA("in a thread");
    nap();
    nvtxRangePop();
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    return NULL;
}

static void annotate(const char *domain_name) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA(domain_name);
    nvtxDomainNameCategoryA(domain, 1, "first");
    nvtxEventAttributes_t registered = attributes(NULL);
    registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    registered.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    nvtxDomainRangePushEx(domain, &registered);
    mark_scalars(domain);
    mark_struct(domain);
    nvtxMarkW(L"wide é");
    nvtxMarkA("quote \" comma , tab \t é");
    nvtxMarkA("");
    nvtxRangeId_t range = nvtxRangeStartA("across threads");
    pthread_t worker;
    pthread_create(&worker, NULL, end_elsewhere, &range);
    pthread_join(worker, NULL);
    nvtxDomainRangePop(domain);
    nvtxRangeStartA("never ended");
    nvtxRangePushA("never popped");
    nap();
}

/* Calls whose results a trace keeps: an error, a count and an address. */
static void use_files(void) {
    char bytes[100];
    int zeros = open("/dev/zero", O_RDONLY);
    if (open("/absent/file", O_RDONLY) >= 0 || read(zeros, bytes, sizeof bytes) < 0) abort();
    close(zeros);
    FILE *stream = fopen("/dev/null", "w");
    if (stream) fclose(stream);
}

int main(int count, char **arguments) {
    static const char *const names[] = {"load", "compute", "reduce", "store"};
    if (count > 1 && arguments[1][0] != '-') {
        for (long i = strtol(arguments[1], NULL, 10); i > 0; i--) {
            nvtxRangePushA(names[i % 4]);
            nvtxRangePop();
        }
        return 0;
    }
    pid_t child = count > 1 ? -1 : fork();
    if (!child) execl(arguments[0], arguments[0], "-child", (char *)NULL);
    annotate(count > 1 ? "child" : "parent");
    use_files();
    if (child > 0) waitpid(child, NULL, 0);
    return 0;
}
