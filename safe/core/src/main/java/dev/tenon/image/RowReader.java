package dev.tenon.image;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.util.Arrays;

/**
 * Reads an image's rows as 8-bit samples. It takes them as they are stored, as Python's libraries do: {@code getRGB}
 * would convert grey values and color profiles to sRGB. Not thread-safe.
 */
final class RowReader {
    private final BufferedImage image;
    private final Raster raster;
    private final ColorModel model;
    private final Channels channels;
    /** The current row, with the same number of bands for each pixel. */
    private final int[] bands;

    RowReader(BufferedImage image, Channels channels) {
        this.image = image;
        this.raster = image.getRaster();
        this.model = image.getColorModel();
        this.channels = channels;
        this.bands = new int[Math.multiplyExact(image.getWidth(), Math.max(4, model.getNumComponents()))];
    }

    /** Fills {@code samples} with the interleaved channels of row {@code y}. */
    void readRow(int y, int[] samples) {
        int colorSpace = model.getColorSpace().getType();
        if (model instanceof IndexColorModel
                || (colorSpace != ColorSpace.TYPE_RGB
                        && colorSpace != ColorSpace.TYPE_GRAY
                        && colorSpace != ColorSpace.TYPE_CMYK)) {
            image.getRGB(0, y, image.getWidth(), 1, bands, 0, image.getWidth());
            for (int x = 0; x < image.getWidth(); x++) {
                storePixel(samples, x, bands[x] >> 16 & 0xff, bands[x] >> 8 & 0xff, bands[x] & 0xff);
            }
            return;
        }
        readBands(y);
        int bandCount = model.getNumComponents();
        for (int x = 0, i = 0; x < image.getWidth(); x++, i += bandCount) {
            switch (colorSpace) {
                case ColorSpace.TYPE_GRAY -> storePixel(samples, x, bands[i], bands[i], bands[i]);
                case ColorSpace.TYPE_CMYK -> storePixel(samples, x, removeInk(i, 0), removeInk(i, 1), removeInk(i, 2));
                default -> storePixel(samples, x, bands[i], bands[i + 1], bands[i + 2]);
            }
        }
    }

    private void readBands(int y) {
        if (!model.isAlphaPremultiplied()
                && Arrays.stream(model.getComponentSize()).allMatch(bits -> bits == 8)) {
            raster.getPixels(0, y, image.getWidth(), 1, bands);
            return;
        }
        Object pixel = raster.getDataElements(0, y, null);
        float[] components = new float[model.getNumComponents()];
        for (int x = 0; x < image.getWidth(); x++) {
            model.getNormalizedComponents(raster.getDataElements(x, y, pixel), components, 0);
            for (int band = 0; band < components.length; band++) {
                bands[x * components.length + band] = Math.clamp(Math.round(components[band] * 255), 0, 255);
            }
        }
    }

    private int removeInk(int pixelOffset, int band) {
        return ((255 - bands[pixelOffset + band]) * (255 - bands[pixelOffset + 3]) + 127) / 255;
    }

    private void storePixel(int[] samples, int x, int red, int green, int blue) {
        if (channels == Channels.GREY) {
            // 0.299, 0.587 and 0.114, with 16 fractional bits.
            samples[x] = (19_595 * red + 38_470 * green + 7_471 * blue + 0x8000) >> 16;
        } else {
            samples[3 * x] = channels == Channels.RGB ? red : blue;
            samples[3 * x + 1] = green;
            samples[3 * x + 2] = channels == Channels.RGB ? blue : red;
        }
    }
}
