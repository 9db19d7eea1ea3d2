// Functions for Python to call through ctypes.
#define BURNER(name)                                                                               \
    long name(long turns)                                                                          \
    {                                                                                              \
        long value = __LINE__;                                                                     \
        while (turns--)                                                                            \
            __asm__ volatile("imul %0, %0" : "+r"(value));                                         \
        return value;                                                                              \
    }

BURNER(burn_red)
BURNER(burn_green)
BURNER(burn_blue)

long call_back(long (*function)(long), long argument)
{
    return function(argument) + 1;
}
