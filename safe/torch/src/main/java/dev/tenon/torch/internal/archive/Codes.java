package dev.tenon.torch.internal.archive;

/** Turns the format's own numbers for dtypes, layouts and memory formats into libtorch's. */
final class Codes {
    static final int STRIDED = 7;

    private static final int FIRST_LATER_TYPE = 28;
    /** uint16; float8 as e4m3fn, e5m2, e4m3fnuz, e5m2fnuz and e8m0fnu; uint32 and uint64. */
    private static final int[] LATER_TYPES = {27, 24, 23, 26, 25, 44, 28, 29};

    private static final int[] LATER_ELEMENT_BYTES = {2, 1, 1, 1, 1, 1, 4, 8};

    /** From uint8 to bfloat16, in the format's order. */
    private static final int[] ELEMENT_BYTES = {1, 1, 2, 4, 8, 2, 4, 8, 4, 8, 16, 1, 2};

    private static final int[] TYPES = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 15};
    /** COO, CSR, CSC, BSR, BSC, oneDNN and strided. */
    private static final int[] LAYOUTS = {1, 2, 4, 5, 6, 3, 0};
    /** Contiguous, channels last in two and three dimensions, and preserved. */
    private static final int[] MEMORY_FORMATS = {0, 2, 3, 1};

    private Codes() {}

    static long scalarType(int code) {
        return code < FIRST_LATER_TYPE
                ? lookUp("dtype", TYPES, 1, code)
                : lookUp("dtype", LATER_TYPES, FIRST_LATER_TYPE, code);
    }

    static int elementBytes(int code) {
        return code < FIRST_LATER_TYPE
                ? lookUp("dtype", ELEMENT_BYTES, 1, code)
                : lookUp("dtype", LATER_ELEMENT_BYTES, FIRST_LATER_TYPE, code);
    }

    static long layout(int code) {
        return lookUp("layout", LAYOUTS, 1, code);
    }

    static long memoryFormat(int code) {
        return lookUp("memory format", MEMORY_FORMATS, 1, code);
    }

    private static int lookUp(String kind, int[] table, int first, int code) {
        if (code < first || code - first >= table.length) {
            throw Refusals.unsupported(
                    "it uses " + kind + " number " + code + ", which libtorch 2.10 lacks; export with PyTorch 2.10");
        }
        return table[code - first];
    }
}
