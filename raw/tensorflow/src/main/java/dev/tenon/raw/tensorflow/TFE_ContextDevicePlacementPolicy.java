package dev.tenon.raw.tensorflow;

/** What an eager op does with an input that is on another device. */
public final class TFE_ContextDevicePlacementPolicy {
    public static final int TFE_DEVICE_PLACEMENT_EXPLICIT = 0;
    public static final int TFE_DEVICE_PLACEMENT_WARN = 1;
    public static final int TFE_DEVICE_PLACEMENT_SILENT = 2;
    public static final int TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 = 3;

    private TFE_ContextDevicePlacementPolicy() {}
}
