package dev.tenon.tensorflow.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.AttrKind;
import dev.tenon.tensorflow.AttrValue;
import dev.tenon.tensorflow.ContextOptions;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.EagerTensor;
import dev.tenon.tensorflow.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CustomOpTest {
    private static final Tensor X = Tensor.of(new float[] {1, 2});
    private static final Kernel FORWARD = KernelCall::inputs;

    @AutoClose
    private final EagerContext context = EagerContext.open();

    @AutoClose
    private final EagerScope scope = context.scope();

    @Test
    void runsInAnImportedGraphFromManyThreads(@TempDir Path directory) throws IOException {
        Set<String> places = ConcurrentHashMap.newKeySet();
        floats("TestScale").attribute("factor", AttrKind.FLOAT, 2).register(call -> {
            places.add(call.nodeName() + " on " + call.deviceName());
            return List.of(Tensor.scalar(
                    call.input(0).getFloat() * call.attribute("factor").asFloat()));
        });
        try (Model model = load(directory, """
                node { name: "twice" op: "TestScale" input: "x" }
                node { name: "tenfold" op: "TestScale" input: "twice" attr { key: "factor" value { f: 10 } } }
                """)) {
            List<CompletableFuture<Void>> threads = IntStream.range(0, 16)
                    .mapToObj(number -> CompletableFuture.runAsync(
                            () -> {
                                for (int x = number; x < 3200; x += 16) {
                                    assertThat(model.run(Map.of("x", Tensor.scalar((float) x)))
                                                    .single()
                                                    .getFloat())
                                            .isEqualTo(20f * x);
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            threads.forEach(CompletableFuture::join);
        }
        assertThat(context.run("TestScale", Tensor.scalar(4f)).getFloat()).isEqualTo(8);
        String cpu = " on /job:localhost/replica:0/task:0/device:CPU:0";
        assertThat(places).containsExactlyInAnyOrder("twice" + cpu, "tenfold" + cpu, "TestScale" + cpu);
    }

    @Test
    void whatItThrowsIsTheCauseOfThatCallsError(@TempDir Path directory) throws IOException {
        AtomicReference<Throwable> thrown = new AtomicReference<>();
        floats("TestThrow").register(call -> {
            if (call.input(0).rank() == 1) {
                return call.inputs();
            }
            if (thrown.get() instanceof Error error) {
                throw error;
            }
            throw (Exception) thrown.get();
        });
        Tensor bad = Tensor.scalar(0f);
        try (Model model = load(directory, "node { name: 'y' op: 'TestThrow' input: 'x' }");
                ContextOptions options = ContextOptions.create().async(true);
                EagerContext async = EagerContext.open(options);
                EagerScope queued = async.scope()) {
            List<Function<Tensor, Tensor>> ways = List.of(
                    x -> context.run("TestThrow", x),
                    x -> queued.op("TestThrow").input(x).run().toTensor(),
                    x -> model.run(Map.of("x", x)).single());
            for (Throwable failure : List.of(new IOException("no 東京\0here"), new StackOverflowError("deep"))) {
                thrown.set(failure);
                for (Function<Tensor, Tensor> way : ways) {
                    Throwable error = catchThrowable(() -> way.apply(bad));

                    assertThat(error).isInstanceOf(TenonException.class).hasMessageContaining("TestThrow failed");
                    assertThat(error.getCause()).isSameAs(failure);
                    assertThat(way.apply(X)).isEqualTo(X);
                }
            }
        }
    }

    @Test
    void aPureKernelsFailureIsKeptInAnAsyncScope() {
        RuntimeException failure = new ArithmeticException();
        floats("TestPureThrow").pure().register(call -> {
            throw failure;
        });
        try (ContextOptions options = ContextOptions.create().async(true);
                EagerContext async = EagerContext.open(options);
                EagerScope queued = async.scope()) {
            EagerTensor pending = queued.op("TestPureThrow").input(X).run();

            assertThatThrownBy(pending::toTensor).cause().isSameAs(failure);
        }
    }

    @Test
    void wrongOutputsFailTheCall() {
        AtomicReference<List<Tensor>> outputs = new AtomicReference<>();
        floats("TestWrong").register(call -> outputs.get());
        Map<String, List<Tensor>> wrong = new HashMap<>(Map.of(
                "returned 2", List.of(X, X),
                "must be float32, but the kernel returned int32", List.of(Tensor.scalar(1)),
                "must be float32, but the kernel returned null", Arrays.asList((Tensor) null)));
        wrong.put("1 outputs, but the kernel returned null", null);

        wrong.forEach((message, returned) -> {
            outputs.set(returned);
            assertThatThrownBy(() -> context.run("TestWrong", X))
                    .isInstanceOf(TenonException.class)
                    .hasMessageContaining(message);
        });
    }

    @Test
    void takesListsOfAnyTypesAndMayRunOpsItself() {
        CustomOp.named("TestReverseEach")
                .listAttribute("types", AttrKind.TYPE)
                .input("values", "types")
                .output("reversed", "types")
                .register(call -> call.inputs().stream()
                        .map(input -> context.run("ReverseV2", input, Tensor.of(new int[] {0})))
                        .toList());
        String large = "😀".repeat(1 << 18);

        List<EagerTensor> outputs = scope.op("TestReverseEach")
                .input(Tensor.of(new String[] {"a\0", "", large}))
                .input(Tensor.of(new long[] {1, Long.MIN_VALUE}))
                .runAll();

        assertThat(outputs)
                .map(EagerTensor::toTensor)
                .containsExactly(Tensor.of(new String[] {large, "", "a\0"}), Tensor.of(new long[] {Long.MIN_VALUE, 1}));
    }

    @Test
    void defaultsOfEveryKindArriveUnchanged() {
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
        Map<AttrKind, List<AttrValue>> defaults = Map.of(
                AttrKind.STRING, List.of(new AttrValue.StringValue(everyByte), new AttrValue.StringValue("")),
                AttrKind.INT,
                        LongStream.of(Long.MIN_VALUE, 0, Long.MAX_VALUE)
                                .<AttrValue>mapToObj(AttrValue.IntValue::new)
                                .toList(),
                AttrKind.FLOAT,
                        Stream.of(Float.NaN, -0f, 1e-45f, Float.MAX_VALUE, Float.NEGATIVE_INFINITY)
                                .<AttrValue>map(AttrValue.FloatValue::new)
                                .toList(),
                AttrKind.BOOL, List.of(new AttrValue.BoolValue(false)),
                AttrKind.TYPE,
                        Stream.of(DType.values())
                                .<AttrValue>map(AttrValue.TypeValue::new)
                                .toList(),
                AttrKind.SHAPE,
                        List.of(
                                new AttrValue.ShapeValue(null),
                                new AttrValue.ShapeValue(List.of()),
                                new AttrValue.ShapeValue(List.of(-1L, 0L))),
                AttrKind.TENSOR,
                        List.of(new AttrValue.TensorValue(X), new AttrValue.TensorValue(Tensor.scalar("'\"\n"))));
        Map<String, AttrValue> expected = new HashMap<>();
        CustomOp op = CustomOp.named("TestDefaults");
        for (AttrKind kind : defaults.keySet()) {
            for (AttrValue value : defaults.get(kind)) {
                op = op.attribute("a" + expected.size(), kind, value);
                expected.put("a" + expected.size(), value);
            }
            for (List<AttrValue> list : List.of(defaults.get(kind), List.<AttrValue>of())) {
                op = op.listAttribute("a" + expected.size(), kind, list);
                expected.put("a" + expected.size(), new AttrValue.ListValue(list));
            }
        }
        Map<String, AttrValue> seen = new HashMap<>();
        op.register(call -> {
            seen.putAll(call.attributes());
            return List.of();
        });

        assertThat(scope.op("TestDefaults").runAll()).isEmpty();
        assertThat(seen).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(DType.class)
    void everyDtypeCanBeDeclared(DType dtype) {
        String name = "TestForward" + dtype.name();
        CustomOp.named(name)
                .typeAttribute("T", dtype)
                .input("x", dtype)
                .output("y", "T")
                .attribute("U", AttrKind.TYPE, dtype)
                .register(FORWARD);
        Tensor zeros = Tensor.zeros(dtype, 2, 1);

        assertThat(scope.op(name).input(zeros).attribute("T", dtype).run().toTensor())
                .isEqualTo(zeros);
    }

    @Test
    void aTakenNameOrABadDefinitionIsAnException() {
        floats("TestTaken").register(FORWARD);
        CustomOp op = CustomOp.named("TestBad");
        Map<CustomOp, String> bad = Map.ofEntries(
                Map.entry(floats("TestTaken"), "already registered"),
                Map.entry(floats("MatMul"), "already registered"),
                Map.entry(floats("lower"), "CamelCase"),
                Map.entry(floats(""), "CamelCase"),
                Map.entry(floats("TestBad").input("x", DType.BOOL), "'x' is used twice"),
                Map.entry(floats("TestBad").attribute("y", AttrKind.INT), "'y' is used twice"),
                Map.entry(op.input("Upper", DType.BOOL), "snake_case"),
                Map.entry(op.input("x", "T"), "type attributes"),
                Map.entry(op.attribute("T", AttrKind.INT).output("y", "T"), "type attributes"),
                Map.entry(op.attribute("float", AttrKind.INT), "can't name"),
                Map.entry(op.attribute("int64_ref", AttrKind.INT), "can't name"),
                Map.entry(op.attribute("a: int", AttrKind.INT), "can't name"),
                Map.entry(op.attribute("a", AttrKind.PLACEHOLDER), "PLACEHOLDER"),
                Map.entry(op.attribute("f", AttrKind.FUNCTION, "g"), "default"),
                Map.entry(op.listAttribute("T", AttrKind.TYPE, List.of()).input("x", "T"), "empty"));

        bad.forEach((definition, message) -> assertThatIllegalArgumentException()
                .isThrownBy(() -> definition.register(FORWARD))
                .withMessageContaining(message));
        assertThatIllegalArgumentException().isThrownBy(() -> op.attribute("a", AttrKind.INT, "text"));
        floats("TestBad").register(FORWARD);
        assertThat(context.run("TestBad", X)).isEqualTo(X);
    }

    private static CustomOp floats(String name) {
        return CustomOp.named(name).input("x", DType.FLOAT32).output("y", DType.FLOAT32);
    }

    private static Model load(Path directory, String nodes) throws IOException {
        String input = "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }\n";
        return Model.load(Files.write(
                directory.resolve("graph.pb"), Fixtures.graph("versions { producer: 1994 }" + input + nodes)));
    }
}
