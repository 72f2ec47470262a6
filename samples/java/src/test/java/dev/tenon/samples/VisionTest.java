package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.image.ImageTransform;
import dev.tenon.testing.Corpus;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class VisionTest {
    private static BufferedImage readPicture() throws IOException {
        return ImageIO.read(Corpus.path("images/rgb.png").toFile());
    }

    @Test
    void onlyBoxesWithAHighEnoughScoreAreDrawn() throws IOException {
        BufferedImage picture = readPicture();
        Tensor original = ImageTransform.defaults().toTensor(picture);
        try (Model detector = Model.load(Corpus.path("vision/faster_rcnn/model.pt"))) {
            BufferedImage withNone = Vision.drawDetections(detector, picture, 2);
            BufferedImage withAll = Vision.drawDetections(detector, picture, 0);
            long[] labels = detector.run(Map.of("images.0", original))
                    .get("output.1.0.labels")
                    .toLongArray();

            assertThat(ImageTransform.defaults().toTensor(withNone)).isEqualTo(original);
            assertThat(withAll.getRGB(0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth()))
                    .contains(Color.getHSBColor(labels[labels.length - 1] * 0.618f, 1, 1)
                            .getRGB());
        }
    }

    @Test
    void theTransformsGiveTheDocumentedShapes() throws IOException {
        assertThat(Vision.prepareForClassifier(readPicture()).shape()).containsExactly(1, 3, 224, 224);
        assertThat(Vision.prepareForKeras(readPicture()).shape()).containsExactly(160, 160, 3);
    }
}
