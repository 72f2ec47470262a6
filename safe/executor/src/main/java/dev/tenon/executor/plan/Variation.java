package dev.tenon.executor.plan;

/** A choice of algorithms other than the cost models', for tuning to measure. */
public enum Variation {
    NONE(""),

    /** The cost model ignores the batch size, and large tiles gain from a batch. */
    LARGE_TILES(", 4 x 4 Winograd tiles"),

    /** Pairs gain little or nothing on narrow layers. */
    PLAIN_PRODUCTS(", no paired products");

    private final String suffix;

    Variation(String suffix) {
        this.suffix = suffix;
    }

    /** What it adds to the name of a plan. */
    public String suffix() {
        return suffix;
    }
}
