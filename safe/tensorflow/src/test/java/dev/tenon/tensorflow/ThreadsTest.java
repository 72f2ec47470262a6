package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.TextFormat;
import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.support.Host;
import dev.tenon.tensorflow.internal.ProcessSetup;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import dev.tenon.tensorflow.kernel.CustomOp;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import dev.tenon.testing.Footprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.tensorflow.proto.GraphDef;

/** All models share one pool of native threads, and every thread has the floating-point mode that it should. */
class ThreadsTest {
    private static final float DENORMAL = Float.MIN_NORMAL / 4;

    @Test
    void modelsAddNoThreads() {
        ChildJvm.of(ManyModels.class).run().assertSuccess();
    }

    static final class ManyModels {
        public static void main(String[] arguments) {
            List<CorpusCase> cases = List.of(Corpus.tensorflow("cnn_batchnorm"), Corpus.tensorflow("counter"));
            List<Model> models = new ArrayList<>();
            int before = 0;
            for (int round = 0; round < 12; round++) {
                before = round == 1 ? Footprint.now().threads() : before;
                for (CorpusCase subject : cases) {
                    models.add(subject.load());
                    subject.firstCall().assertMatches(subject.firstCall().run(models.getLast()));
                }
            }
            // The JVM starts compiler and collector threads on demand.
            assertThat(Footprint.now().threads() - before).isLessThan(Host.CORES + 8);
            models.forEach(Model::close);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCallWithOneThreadLeavesThePoolIdle() {
        ChildJvm.of(OneThread.class)
                .environment("TF_ENABLE_ONEDNN_OPTS", "1")
                .run()
                .assertSuccess();
    }

    static final class OneThread {
        private static final String SQUARE_FUNCTION = """
                library { function {
                  signature {
                    name: "square" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }
                  }
                  node_def { name: "product" op: "MatMul" input: ["x", "x"] attr { key: "T" value { type: DT_FLOAT } } }
                  ret { key: "y" value: "product:product:0" }
                } }
                """;

        public static void main(String[] arguments) throws IOException {
            List<Path> pool = startPool();
            CorpusCase subject = CorpusCase.read(Corpus.path("tensorflow_graphs/convolutions"));
            Map<String, Tensor> inputs = subject.firstCall().inputs();
            inputs.replaceAll((_, rows) -> Tensor.concat(Collections.nCopies(2000, rows)));
            Tensor matrix = Tensor.zeros(DType.FLOAT32, 512, 512);
            try (Model model = Engine.TENSORFLOW.load(
                            () -> subject.load(LoadOptions.defaults().withThreads(1)));
                    ContextOptions options = ContextOptions.create().threads(1).async(true);
                    EagerContext context = EagerContext.open(options);
                    EagerScope scope = context.scope()) {
                context.addFunctions(
                        TextFormat.parse(SQUARE_FUNCTION, GraphDef.class).toByteArray());
                context.run("square", matrix);
                long before = countSwitches(pool);
                for (int i = 0; i < 20; i++) {
                    model.run(inputs);
                    context.run("MatMul", matrix, matrix);
                    context.run("square", matrix);
                    scope.op("square").input(matrix).run().toTensor();
                    scope.op("MatMul").input(matrix).input(matrix).run().toTensor();
                }

                // A new thread may still be going to sleep for the first time.
                assertThat(countSwitches(pool) - before).isLessThanOrEqualTo(pool.size());
            }
        }

        /** The pool's threads inherit the name of the thread that starts them, and the JVM's have their own. */
        private static List<Path> startPool() throws IOException {
            TensorFlowRuntime.ensureLoaded();
            List<Path> earlier = Corpus.list(Path.of("/proc/self/task"));
            ProcessSetup.ensureDone();
            String name = Files.readString(Path.of("/proc/thread-self/comm"));
            List<Path> pool = new ArrayList<>();
            for (Path task : Corpus.list(Path.of("/proc/self/task"))) {
                if (!earlier.contains(task)
                        && Files.readString(task.resolve("comm")).equals(name)) {
                    pool.add(task);
                }
            }
            assertThat(pool).hasSize(Host.CORES);
            return pool;
        }

        /** How often these threads have gone to sleep. */
        private static long countSwitches(List<Path> tasks) throws IOException {
            long count = 0;
            for (Path task : tasks) {
                count += Long.parseLong(Files.readString(task.resolve("status"))
                        .replaceFirst("(?s).*\\nvoluntary_ctxt_switches:\\s*(\\d+).*", "$1"));
            }
            return count;
        }
    }

    @Test
    void kernelsFlushDenormalsAndJavaDoesNot() {
        CustomOp.named("HalveInJava")
                .input("x", DType.FLOAT32)
                .output("bits", DType.INT32)
                .register(call ->
                        List.of(Tensor.scalar(Float.floatToIntBits(call.input(0).toFloatArray()[0] / 2))));
        float[] operand = {DENORMAL};
        try (EagerContext context = EagerContext.open()) {
            assertThat(context.run("Mul", Tensor.of(operand), Tensor.scalar(2f)).toFloatArray())
                    .containsExactly(0);
            assertThat(context.run("HalveInJava", Tensor.of(operand)).getLong()).isEqualTo(1 << 20);
        }
        CorpusRunner.check(Corpus.path("tensorflow_faults/denormals"), LoadOptions.defaults());

        assertThat(Float.floatToIntBits(operand[0] / 2)).isEqualTo(1 << 20);
    }
}
