package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.image.ImageTransform;
import dev.tenon.image.Layout;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;

/** Draws the boxes that a scripted torchvision detector finds in a picture: {@code Vision MODEL PICTURE OUTPUT.png}. */
public final class Vision {
    private static final float MIN_SCORE = 0.5f;

    private Vision() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 3) {
            throw new IllegalArgumentException("usage: Vision MODEL PICTURE OUTPUT.png");
        }
        try (Model detector = Model.load(Path.of(arguments[0]))) {
            BufferedImage picture = ImageIO.read(new File(arguments[1]));
            ImageIO.write(drawDetections(detector, picture, MIN_SCORE), "png", new File(arguments[2]));
        }
    }

    static BufferedImage drawDetections(Model detector, BufferedImage picture, float minScore) {
        Tensor image = ImageTransform.defaults().toTensor(picture);
        Outputs outputs = detector.run(Map.of("images.0", image));
        Tensor boxes = outputs.get("output.1.0.boxes");
        float[] scores = outputs.get("output.1.0.scores").toFloatArray();
        long[] labels = outputs.get("output.1.0.labels").toLongArray();

        BufferedImage result = new BufferedImage(picture.getWidth(), picture.getHeight(), BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = result.createGraphics();
        graphics.drawImage(picture, 0, 0, null);
        for (int i = 0; i < scores.length && scores[i] >= minScore; i++) {
            float[] box = boxes.slice(i, i + 1).toFloatArray();
            graphics.setColor(Color.getHSBColor(labels[i] * 0.618f, 1, 1));
            graphics.draw(new Rectangle2D.Float(box[0], box[1], box[2] - box[0], box[3] - box[1]));
        }
        graphics.dispose();
        return result;
    }

    static Tensor prepareForClassifier(BufferedImage picture) {
        Tensor batch = ImageTransform.imageNet().toBatch(List.of(picture)); // float32[1, 3, 224, 224]
        return batch;
    }

    static Tensor prepareForKeras(BufferedImage picture) {
        ImageTransform transform = ImageTransform.defaults()
                .withResize(160, 160)
                .withNormalization(new float[] {0.5f}, new float[] {0.5f})
                .withLayout(Layout.CHANNELS_LAST);
        Tensor image = transform.toTensor(picture); // float32[160, 160, 3], from -1 to 1
        return image;
    }
}
