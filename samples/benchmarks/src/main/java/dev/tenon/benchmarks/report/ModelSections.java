package dev.tenon.benchmarks.report;

import static dev.tenon.benchmarks.engines.Library.DJL;
import static dev.tenon.benchmarks.engines.Library.ONNX_RUNTIME;
import static dev.tenon.benchmarks.engines.Library.ONNX_RUNTIME_INT8;
import static dev.tenon.benchmarks.engines.Library.TENON_PT2;
import static dev.tenon.benchmarks.engines.Library.TENON_PT2_INT8;
import static dev.tenon.benchmarks.engines.Library.TENON_TF;
import static dev.tenon.benchmarks.engines.Library.TENON_TORCH;
import static dev.tenon.benchmarks.engines.Library.TF_JAVA;
import static dev.tenon.benchmarks.engines.Library.TF_JAVA_CALLER;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The sections that compare libraries on whole models. The latest result for each model is kept in {@code
 * results.json} beside the models, so a section can be measured one model at a time.
 *
 * @param isSelected whether a model is measured now
 */
record ModelSections(Jmh jmh, Path docs, Predicate<String> isSelected) {
    private static final List<String> TEXT_MODELS = List.of("minilm_query", "minilm_batch", "bert_base");
    private static final List<String> REAL_MODELS = Stream.concat(
                    TEXT_MODELS.stream(), Stream.of("mobilenet_v3", "resnet50", "vit_b_16"))
            .toList();
    private static final String REAL_DIRECTORY = "real";

    private static final List<Library> REAL_LIBRARIES =
            List.of(ONNX_RUNTIME, TENON_PT2, TENON_TORCH, DJL, TENON_TF, TF_JAVA);
    /** TensorFlow-Java is faster on small models when it runs on the caller's thread. */
    private static final List<Library> SMALL_LIBRARIES =
            List.of(ONNX_RUNTIME, TENON_PT2, DJL, TENON_TF, TF_JAVA_CALLER);

    void fillRealSize(Page page) throws IOException, InterruptedException {
        List<Library> withInt8 = Stream.concat(REAL_LIBRARIES.stream(), Stream.of(TENON_PT2_INT8, ONNX_RUNTIME_INT8))
                .toList();
        Comparison comparison = measure(
                REAL_MODELS,
                model -> TEXT_MODELS.contains(model) ? withInt8 : REAL_LIBRARIES,
                ModelSections::getRealDirectory);
        if (isComplete(comparison)) {
            page.fill("real", comparison.tabulateTimes(REAL_LIBRARIES, 1).toString());
            page.fill(
                    "int8",
                    new Comparison(TEXT_MODELS, comparison.results())
                            .tabulateInt8()
                            .toString());
            page.fill(
                    "memory", comparison.tabulateStartAndMemory(REAL_LIBRARIES).toString());
            Files.writeString(docs.resolve("performance.svg"), Chart.draw(comparison));
        }
    }

    void fillUnseen(Page page) throws IOException, InterruptedException {
        List<String> models = Workload.listModels(REAL_DIRECTORY).stream()
                .filter(model -> !REAL_MODELS.contains(model))
                .toList();
        List<Library> libraries = List.of(ONNX_RUNTIME, TENON_PT2);
        Comparison comparison = measure(models, _ -> libraries, ModelSections::getRealDirectory);
        if (isComplete(comparison)) {
            page.fill("unseen", comparison.tabulateTimes(libraries, 1).toString());
        }
    }

    void fillSmall(Page page) throws IOException, InterruptedException {
        Comparison comparison = measure(Workload.MODELS, _ -> SMALL_LIBRARIES, Library::runtime);
        if (isComplete(comparison)) {
            page.fill("small", comparison.tabulateTimes(SMALL_LIBRARIES, 1000).toString());
        }
    }

    private static String getRealDirectory(Library library) {
        return library.runtime().equals("torch") ? REAL_DIRECTORY : REAL_DIRECTORY + "/keras";
    }

    private static boolean isComplete(Comparison comparison) {
        return comparison.results().keySet().containsAll(comparison.models());
    }

    private Comparison measure(
            List<String> models, Function<String, List<Library>> libraries, Function<Library, String> directories)
            throws IOException, InterruptedException {
        Path file = jmh.models().resolve("results.json");
        Gson gson = new Gson();
        Map<String, Map<Library, Measurement>> results = new HashMap<>();
        if (Files.exists(file)) {
            results.putAll(
                    gson.fromJson(Files.readString(file), new TypeToken<Map<String, Map<Library, Measurement>>>() {}));
        }
        Duration round = jmh.iteration();
        for (String model : models.stream().filter(isSelected).toList()) {
            results.put(model, Measurement.measure(model, libraries.apply(model), directories, jmh.flags(), round));
            Files.writeString(file, gson.toJson(results));
            System.out.println(new Comparison(List.of(model), results).tabulateTimes(libraries.apply(model), 1));
        }
        return new Comparison(models, results);
    }
}
