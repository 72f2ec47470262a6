package dev.tenon.samples;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Session;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Running a model in a worker process. */
final class Isolation {
    private Isolation() {}

    static Outputs runIsolated(Path path, Map<String, Tensor> inputs) {
        LoadOptions options = LoadOptions.defaults().withProcessIsolation(true).withMemoryLimit(2L << 30);
        try (Model model = Model.load(path, options)) {
            return model.run(inputs, RunOptions.defaults().withTimeout(Duration.ofSeconds(30)));
        }
    }

    static Optional<Outputs> continueStream(Session session, Map<String, Tensor> inputs) {
        try {
            return Optional.of(session.run(inputs));
        } catch (TenonException e) {
            if (e.code() != ErrorCode.STATE_LOST) {
                throw e;
            }
            session.reset();
            return Optional.empty(); // the caller starts its stream again
        }
    }
}
