package dev.tenon.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;

/** A saved stage: Spark's own {@code metadata} of the params, and beside it the manifest and the model. */
final class SavedForm {
    private static final String MANIFEST = "data/manifest.json";
    private static final String MODEL = "data/model";

    private SavedForm() {}

    static final class Writer extends DefaultParamsWriter {
        private final PackedModel model;

        Writer(Params stage, PackedModel model) {
            super(stage);
            this.model = model;
        }

        @Override
        public void saveImpl(String directory) {
            super.saveImpl(directory);
            Configuration hadoop = sparkSession().sessionState().newHadoopConf();
            try (OutputStream manifest = create(new Path(directory, MANIFEST), hadoop);
                    OutputStream bytes = create(new Path(directory, MODEL), hadoop)) {
                manifest.write(model.manifest.withCurrentVersion().toJson().getBytes(UTF_8));
                model.bytes.stream().transferTo(bytes);
            } catch (IOException e) {
                throw TenonException.of(e);
            }
        }

        private static OutputStream create(Path file, Configuration hadoop) throws IOException {
            return file.getFileSystem(hadoop).create(file);
        }
    }

    static final class Reader<T> extends DefaultParamsReader<T> {
        private final BiFunction<T, PackedModel, T> attachModel;

        Reader(BiFunction<T, PackedModel, T> attachModel) {
            this.attachModel = attachModel;
        }

        @Override
        public T load(String directory) {
            PackedModel model;
            try {
                model = readModel(directory, sparkSession().sessionState().newHadoopConf());
            } catch (TenonException e) {
                throw TenonException.addContext("Cannot load the stage in " + Text.printable(directory), e);
            }
            return attachModel.apply(super.load(directory), model);
        }

        private static PackedModel readModel(String directory, Configuration hadoop) {
            try (InputStream json = open(new Path(directory, MANIFEST), hadoop)) {
                Manifest manifest = Manifest.parse(new String(json.readAllBytes(), UTF_8));
                try (InputStream stream = open(new Path(directory, MODEL), hadoop)) {
                    ModelBytes bytes = ModelBytes.read(stream);
                    if (!bytes.sha256().equals(manifest.sha256())) {
                        throw new TenonException(ErrorCode.CORRUPT_FILE, MODEL + " is truncated or was changed");
                    }
                    return new PackedModel(manifest, bytes);
                }
            } catch (JsonParseException e) {
                throw new TenonException(ErrorCode.CORRUPT_FILE, MANIFEST + " is corrupt", e);
            } catch (IOException e) {
                throw TenonException.of(e);
            }
        }

        private static InputStream open(Path file, Configuration hadoop) throws IOException {
            return file.getFileSystem(hadoop).open(file);
        }
    }
}
