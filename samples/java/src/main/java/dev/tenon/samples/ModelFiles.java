package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.ModelFormat;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Loads models from a path, a stream and the class path. */
final class ModelFiles {
    private ModelFiles() {}

    static List<ModelFormat> formats(Path path, InputStream download) {
        try (Model local = Model.load(path);
                Model streamed = Model.load(download);
                Model bundled = Model.loadResource("digits_mlp/model")) {
            return List.of(local.format(), streamed.format(), bundled.format());
        }
    }
}
