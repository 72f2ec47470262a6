package dev.tenon.image;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Turns a {@link BufferedImage} into a tensor as torchvision's transforms do for a Pillow image. The steps always run in
 * one order: channels, resize, crop, normalization, layout. Immutable and thread-safe; it keeps no reference to an image.
 */
public final class ImageTransform {
    private static final long MAX_ELEMENT_COUNT = 1L << 30;
    private static final ImageTransform DEFAULTS = new ImageTransform(new Settings());
    private static final ImageTransform IMAGE_NET = DEFAULTS.withResize(256)
            .withCenterCrop(224, 224)
            .withNormalization(new float[] {0.485f, 0.456f, 0.406f}, new float[] {0.229f, 0.224f, 0.225f});

    private record Size(long height, long width) {}

    /** Never changed once a transform holds it. */
    private static final class Settings {
        Channels channels = Channels.RGB;
        UnaryOperator<Size> resize = UnaryOperator.identity();
        Interpolation interpolation = Interpolation.BILINEAR;
        UnaryOperator<Size> crop = UnaryOperator.identity();
        /** Null for uint8 results. */
        float @Nullable [] mean = {0};

        float[] standardDeviation = {1};
        Layout layout = Layout.CHANNELS_FIRST;
    }

    private final Settings settings;

    private ImageTransform(Settings settings) {
        this.settings = settings;
    }

    /** RGB, at the image's own size, channels first, as float32 from 0 to 1: torchvision's {@code ToTensor}. */
    public static @NotNull ImageTransform defaults() {
        return DEFAULTS;
    }

    /** The usual input of ImageNet classifiers: resized to 256, cropped to 224 by 224, and normalized. */
    public static @NotNull ImageTransform imageNet() {
        return IMAGE_NET;
    }

    /** Resizes the shorter side to {@code size}, keeping the aspect ratio. It replaces an earlier resize. */
    public @NotNull ImageTransform withResize(int size) {
        requirePositive(size, "size");
        return copyWith(copy -> copy.resize = source -> source.height() < source.width()
                ? new Size(size, size * source.width() / source.height())
                : new Size(size * source.height() / source.width(), size));
    }

    /** Resizes to exactly this size. It replaces an earlier resize. */
    public @NotNull ImageTransform withResize(int height, int width) {
        Size size = new Size(requirePositive(height, "height"), requirePositive(width, "width"));
        return copyWith(copy -> copy.resize = _ -> size);
    }

    /** The filter for resizing; {@link Interpolation#BILINEAR} by default. */
    public @NotNull ImageTransform withInterpolation(@NotNull Interpolation interpolation) {
        return copyWith(copy -> copy.interpolation = requireNonNull(interpolation, "interpolation"));
    }

    /** Keeps the center of the resized image, padded with black where that is smaller. */
    public @NotNull ImageTransform withCenterCrop(int height, int width) {
        Size size = new Size(requirePositive(height, "height"), requirePositive(width, "width"));
        return copyWith(copy -> copy.crop = _ -> size);
    }

    /**
     * Gives float32 values {@code (sample / 255 - mean) / standardDeviation}. Each array has one value, or one for each
     * channel in the tensor's order.
     */
    public @NotNull ImageTransform withNormalization(float @NotNull [] mean, float @NotNull [] standardDeviation) {
        float[] means = requireNonNull(mean, "mean").clone();
        float[] deviations =
                requireNonNull(standardDeviation, "standardDeviation").clone();
        for (float deviation : deviations) {
            if (deviation == 0 || !Float.isFinite(deviation)) {
                throw new IllegalArgumentException(
                        "standardDeviation is " + Arrays.toString(deviations) + ", but must be finite and not 0");
            }
        }
        return copyWith(copy -> {
            copy.mean = means;
            copy.standardDeviation = deviations;
        });
    }

    /** Gives uint8 values from 0 to 255, in place of scaled or normalized ones. */
    public @NotNull ImageTransform withUint8() {
        return copyWith(copy -> copy.mean = null);
    }

    /** The channels of the tensor; {@link Channels#RGB} by default. */
    public @NotNull ImageTransform withChannels(@NotNull Channels channels) {
        return copyWith(copy -> copy.channels = requireNonNull(channels, "channels"));
    }

    /** The order of the tensor's axes; {@link Layout#CHANNELS_FIRST} by default. */
    public @NotNull ImageTransform withLayout(@NotNull Layout layout) {
        return copyWith(copy -> copy.layout = requireNonNull(layout, "layout"));
    }

    /**
     * A tensor of rank 3, without a batch axis.
     *
     * @throws IllegalArgumentException if it would have more than 2<sup>30</sup> elements
     */
    public @NotNull Tensor toTensor(@NotNull BufferedImage image) {
        Tensor batch = convertImage(image);
        return batch.reshape(Arrays.copyOfRange(batch.shape(), 1, 4));
    }

    /**
     * A tensor of rank 4, with a row for each image.
     *
     * @throws IllegalArgumentException if there is no image, or their tensors differ in size
     */
    public @NotNull Tensor toBatch(@NotNull List<@NotNull BufferedImage> images) {
        if (requireNonNull(images, "images").isEmpty()) {
            throw new IllegalArgumentException("images is empty");
        }
        List<Tensor> rows = images.stream().map(this::convertImage).toList();
        return rows.size() == 1 ? rows.getFirst() : Tensor.concat(rows);
    }

    private Tensor convertImage(@Nullable BufferedImage image) {
        if (image == null) {
            throw new IllegalArgumentException(
                    "image is null, which ImageIO.read returns for a format that it can't read");
        }
        Size resized = settings.resize.apply(new Size(image.getHeight(), image.getWidth()));
        Size size = settings.crop.apply(resized);
        int channelCount = settings.channels.getCount();
        if ((double) size.height() * size.width() * channelCount > MAX_ELEMENT_COUNT) {
            throw new IllegalArgumentException("the tensor would have " + size.height() + " by " + size.width()
                    + " pixels, which is more than " + MAX_ELEMENT_COUNT + " elements");
        }
        byte[] samples = resample(
                image,
                new AxisFilter(settings.interpolation, image.getHeight(), resized.height(), (int) size.height()),
                new AxisFilter(settings.interpolation, image.getWidth(), resized.width(), (int) size.width()));
        long[] shape = settings.layout == Layout.CHANNELS_FIRST
                ? new long[] {1, channelCount, size.height(), size.width()}
                : new long[] {1, size.height(), size.width(), channelCount};
        return settings.mean == null
                ? Tensor.wrap(samples, shape).reinterpret(DType.UINT8)
                : Tensor.wrap(normalize(samples, settings.mean), shape);
    }

    /** The resized and cropped samples, in the tensor's layout. Only the rows that they depend on are read. */
    private byte[] resample(BufferedImage image, AxisFilter vertical, AxisFilter horizontal) {
        int channelCount = settings.channels.getCount();
        int width = horizontal.getWindowSize();
        RowReader reader = new RowReader(image, settings.channels);
        int[] sourceRow = new int[Math.multiplyExact(image.getWidth(), channelCount)];
        TreeMap<Integer, byte[]> filteredRows = new TreeMap<>();
        int[] row = new int[width * channelCount];
        byte[] samples = new byte[vertical.getWindowSize() * row.length];
        boolean planar = settings.layout == Layout.CHANNELS_FIRST;
        int pixelStride = planar ? 1 : channelCount;
        int channelStride = planar ? samples.length / channelCount : 1;
        for (int y = 0; y < vertical.getWindowSize(); y++) {
            filteredRows.headMap(vertical.getStart(y)).clear();
            vertical.filterColumns(
                    y,
                    sourceY -> filteredRows.computeIfAbsent(sourceY, _ -> {
                        reader.readRow(sourceY, sourceRow);
                        return horizontal.filterRow(sourceRow, channelCount);
                    }),
                    row);
            for (int x = 0; x < width; x++) {
                for (int channel = 0; channel < channelCount; channel++) {
                    samples[(y * width + x) * pixelStride + channel * channelStride] =
                            (byte) row[x * channelCount + channel];
                }
            }
        }
        return samples;
    }

    private float[] normalize(byte[] samples, float[] mean) {
        int channelCount = settings.channels.getCount();
        int pixelCount = samples.length / channelCount;
        boolean planar = settings.layout == Layout.CHANNELS_FIRST;
        float[] values = new float[samples.length];
        for (int channel = 0; channel < channelCount; channel++) {
            float center = selectChannel(mean, channel, "mean");
            float deviation = selectChannel(settings.standardDeviation, channel, "standardDeviation");
            for (int pixel = 0; pixel < pixelCount; pixel++) {
                int index = planar ? channel * pixelCount + pixel : pixel * channelCount + channel;
                values[index] = ((samples[index] & 0xff) / 255f - center) / deviation;
            }
        }
        return values;
    }

    private float selectChannel(float[] values, int channel, String name) {
        if (values.length != 1 && values.length != settings.channels.getCount()) {
            throw new IllegalArgumentException(name + " has " + values.length + " values, but " + settings.channels
                    + " needs 1 or one for each of its " + settings.channels.getCount() + " channels");
        }
        return values[values.length == 1 ? 0 : channel];
    }

    private ImageTransform copyWith(Consumer<Settings> change) {
        Settings copy = new Settings();
        copy.channels = settings.channels;
        copy.resize = settings.resize;
        copy.interpolation = settings.interpolation;
        copy.crop = settings.crop;
        copy.mean = settings.mean;
        copy.standardDeviation = settings.standardDeviation;
        copy.layout = settings.layout;
        change.accept(copy);
        return new ImageTransform(copy);
    }

    private static int requirePositive(int value, String name) {
        if (value <= 0) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be positive");
        }
        return value;
    }
}
