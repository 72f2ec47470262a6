package dev.tenon.samples;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Classifies 360 held-out images of digits, with the same code for each format. Run it in the checkout's root. */
public final class Digits {
    static final List<String> MODELS =
            List.of("tensorflow/digits_mlp/model", "torch/digits_mlp/model.pt", "torch/digits_mlp/model.pt2");

    private Digits() {}

    public static void main(String[] arguments) throws IOException {
        for (String name : MODELS) {
            double accuracy = accuracy(Path.of("safe/testing/corpus", name));
            System.out.printf(Locale.ROOT, "%-28s accuracy %.3f%n", name, accuracy);
        }
    }

    static double accuracy(Path file) throws IOException {
        Tensor pixels = Npy.read(file.resolveSibling("inputs/pixels.npy"));
        JsonArray labels = JsonParser.parseString(Files.readString(file.resolveSibling("case.json")))
                .getAsJsonObject()
                .getAsJsonArray("labels");

        Tensor scores;
        try (Model model = Model.load(file)) {
            scores = model.run(Map.of("pixels", pixels)).single();
        }

        int right = 0;
        for (int image = 0; image < labels.size(); image++) {
            right += likeliest(scores, image) == labels.get(image).getAsInt() ? 1 : 0;
        }
        return (double) right / labels.size();
    }

    private static int likeliest(Tensor scores, int image) {
        int best = 0;
        for (int digit = 1; digit < scores.dim(1); digit++) {
            best = scores.getFloat(image, digit) > scores.getFloat(image, best) ? digit : best;
        }
        return best;
    }
}
