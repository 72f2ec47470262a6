package dev.tenon.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.Tensor;
import dev.tenon.io.Npz;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected tensors are torchvision's; see {@code make_images.py}. */
class ImageTransformTest {
    private static final Path IMAGES = Path.of(System.getProperty("tenon.root"), "safe/testing/corpus/images");
    private static final Map<String, Tensor> EXPECTED = Npz.read(IMAGES.resolve("expected.npz"));
    private static final ImageTransform CLASSIFY =
            ImageTransform.imageNet().withResize(14).withCenterCrop(11, 12);

    private static BufferedImage readImage(String name) throws IOException {
        return ImageIO.read(IMAGES.resolve(name + ".png").toFile());
    }

    private static void assertMatches(Tensor actual, String expectedName) {
        Tensor expected = Objects.requireNonNull(EXPECTED.get(expectedName));
        assertThat(actual.shape()).isEqualTo(expected.shape());
        assertThat(actual.toFloatArray()).containsExactly(expected.toFloatArray(), within(1e-6f));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rgb", "portrait", "alpha", "grey", "grey_alpha", "palette", "palette_alpha", "bilevel"})
    void everyImageModeMatchesTorchvision(String name) throws IOException {
        assertMatches(CLASSIFY.toTensor(readImage(name)), name);
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_INT_BGR, BufferedImage.TYPE_INT_ARGB_PRE})
    void theStorageOfASubimageDoesNotMatter(int type) throws IOException {
        BufferedImage source = readImage("rgb");
        int width = source.getWidth();
        int height = source.getHeight();
        BufferedImage image = new BufferedImage(width + 5, height + 3, type).getSubimage(2, 1, width, height);
        image.setRGB(0, 0, width, height, source.getRGB(0, 0, width, height, null, 0, width), 0, width);

        assertMatches(CLASSIFY.toTensor(image), "rgb");
    }

    @Test
    void sixteenBitSamplesAreScaledToEightBits() {
        BufferedImage image = new BufferedImage(3, 1, BufferedImage.TYPE_USHORT_GRAY);
        image.getRaster().setPixels(0, 0, 3, 1, new int[] {0, 51 * 257, 65_535});

        assertThat(ImageTransform.defaults()
                        .withChannels(Channels.GREY)
                        .toTensor(image)
                        .toFloatArray())
                .containsExactly(0f, 0.2f, 1f);
    }

    @ParameterizedTest
    @EnumSource
    void enlargingAndShrinkingMatchPillow(Interpolation interpolation) throws IOException {
        ImageTransform transform = ImageTransform.defaults().withResize(31, 9).withInterpolation(interpolation);

        assertMatches(transform.toTensor(readImage("rgb")), interpolation.name().toLowerCase(Locale.ROOT));
    }

    @Test
    void aCropLargerThanTheImageIsPaddedWithBlack() throws IOException {
        assertMatches(CLASSIFY.withResize(23).withCenterCrop(28, 5).toTensor(readImage("rgb")), "padded");
    }

    @Test
    void greyIsTheLuminanceOfAColorImage() throws IOException {
        ImageTransform transform =
                ImageTransform.defaults().withChannels(Channels.GREY).withResize(10);

        assertMatches(transform.toTensor(readImage("rgb")), "luminance");
    }

    @Test
    void bytesCanBeChannelsLastInOpenCvOrder() throws IOException {
        ImageTransform transform =
                ImageTransform.defaults().withUint8().withChannels(Channels.BGR).withLayout(Layout.CHANNELS_LAST);

        assertThat(transform.toTensor(readImage("rgb"))).isEqualTo(EXPECTED.get("bytes_bgr_channels_last"));
    }

    @Test
    void aBatchHasARowForEachImage() throws IOException {
        Tensor batch = CLASSIFY.toBatch(List.of(readImage("grey"), readImage("portrait")));

        assertThat(batch.shape()).containsExactly(2, 3, 11, 12);
        assertMatches(batch.slice(1, 2).reshape(3, 11, 12), "portrait");
    }

    @Test
    void invalidArgumentsAreNamed() throws IOException {
        BufferedImage image = readImage("rgb");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> CLASSIFY.withResize(0))
                .withMessageContaining("size is 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CLASSIFY.withChannels(Channels.GREY).toTensor(image))
                .withMessageContaining("mean has 3 values");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CLASSIFY.withCenterCrop(100_000, 100_000).toTensor(image))
                .withMessageContaining("100000 by 100000");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CLASSIFY.toBatch(List.of()))
                .withMessage("images is empty");
    }
}
