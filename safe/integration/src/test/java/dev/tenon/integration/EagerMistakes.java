package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.ContextOptions;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerOp;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.EagerTensor;
import dev.tenon.tensorflow.Variable;
import dev.tenon.tensorflow.kernel.CustomOp;
import dev.tenon.testing.Soak;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Logger;
import org.bytedeco.javacpp.PointerScope;

/** The mistakes of lifetime and threads, made with eager contexts and kernels. As a program, it makes them all. */
final class EagerMistakes {
    static final String KERNEL = "MistakeEcho";

    private static final Tensor X = Tensor.of(new float[] {1, -2});

    private EagerMistakes() {}

    public static void main(String[] arguments) throws Exception {
        insidePointerScope();
        for (boolean async : new boolean[] {false, true}) {
            shareCold(async);
            closeUnderLoad(async);
            threadPerCall(async);
            oddStrings(async);
        }
        neverClose();
        assertThat(Tenon.usage().openContexts()).isZero();
        System.out.println("survived");
    }

    static EagerContext open(boolean async) {
        try (ContextOptions options = ContextOptions.create().async(async)) {
            return EagerContext.open(options);
        }
    }

    /** A kernel that returns its input, and fails for an empty one. */
    static void registerKernel() {
        CustomOp.named(KERNEL)
                .typeAttribute("T")
                .input("x", "T")
                .output("y", "T")
                .pure()
                .register(call -> {
                    if (call.input(0).size() == 0) {
                        throw new IllegalArgumentException("empty");
                    }
                    return call.inputs();
                });
    }

    /** Runs an op and the kernel on a value that no other caller has. */
    static void assertWorks(EagerScope scope, int number) {
        EagerTensor negated = scope.run("Neg", scope.constant(Tensor.scalar(number)));
        assertThat(scope.run(KERNEL, negated).toTensor().getInt()).isEqualTo(-number);
    }

    @SuppressWarnings("try")
    private static void insidePointerScope() {
        EagerContext context;
        EagerScope scope;
        EagerTensor result;
        try (PointerScope callers = new PointerScope()) {
            registerKernel();
            context = open(false);
            scope = context.scope();
            result = scope.run(KERNEL, scope.constant(X));
        }
        try (context;
                scope) {
            System.gc();
            assertThat(result.toTensor()).isEqualTo(X);
            assertWorks(scope, 1);
        }
    }

    private static void shareCold(boolean async) {
        try (EagerContext context = open(async);
                EagerScope shared = context.scope()) {
            Variable total = shared.variable(Tensor.scalar(0));
            Threads.together(16, number -> {
                try (EagerScope own = context.scope()) {
                    for (int call = 0; call < 20; call++) {
                        assertWorks(call % 2 == 0 ? own : shared, 100 * number + call);
                        total.assignAdd(Tensor.scalar(1));
                    }
                    assertFailsAlone(own);
                }
            });
            assertThat(total.value().getInt()).isEqualTo(16 * 20);
        }
    }

    private static void assertFailsAlone(EagerScope scope) {
        assertThatThrownBy(() ->
                        scope.run(KERNEL, scope.constant(Tensor.of(new int[0]))).toTensor())
                .isInstanceOf(TenonException.class)
                .hasRootCauseMessage("empty");
    }

    private static void closeUnderLoad(boolean async) {
        for (int round = 0; round < Soak.rounds(12, 1000); round++) {
            ContextOptions options = ContextOptions.create().async(async);
            EagerContext context = EagerContext.open(options);
            EagerScope shared = context.scope();
            List<AutoCloseable> order = new ArrayList<>(List.of(options, context, shared));
            Collections.shuffle(order, new Random(round));
            CountDownLatch calls = new CountDownLatch(1 + round % 12);
            Threads.together(9, number -> {
                if (number == 8) {
                    calls.await();
                    for (AutoCloseable one : order) {
                        one.close();
                    }
                } else {
                    untilClosed(calls, () -> {
                        switch (number % 4) {
                            case 0 -> EagerContext.open(options.threads(1)).close();
                            case 1 -> assertThat(context.run(KERNEL, X)).isEqualTo(X);
                            case 2 -> assertWorks(shared, number);
                            default -> {
                                try (EagerScope own = context.scope()) {
                                    assertThat(own.run(KERNEL, shared.constant(X))
                                                    .toTensor())
                                            .isEqualTo(X);
                                }
                            }
                        }
                    });
                }
            });
            assertThat(Tenon.usage().openContexts()).isZero();
        }
    }

    private static void untilClosed(CountDownLatch calls, Runnable call) {
        try {
            while (true) {
                call.run();
                calls.countDown();
            }
        } catch (IllegalStateException e) {
            assertThat(e).hasMessageEndingWith(" is closed");
        }
    }

    private static void threadPerCall(boolean async) throws ReflectiveOperationException {
        try (EagerContext context = open(async)) {
            Threads.together(Threads.newestKind(), 50, number -> {
                try (EagerScope scope = context.scope()) {
                    assertWorks(scope, number);
                    Thread.sleep(1);
                    assertFailsAlone(scope);
                }
            });
        }
    }

    private static void oddStrings(boolean async) {
        Random random = new Random(1);
        byte[][] strings = new byte[27][];
        for (int i = 0; i < strings.length; i++) {
            strings[i] = new byte[i <= 25 ? i : 1 << 20];
            random.nextBytes(strings[i]);
        }
        try (EagerContext context = open(async);
                EagerScope scope = context.scope()) {
            EagerOp join = scope.op("StringJoin").input(Tensor.scalar("😀")).input(Tensor.scalar("\0é"));

            assertThat(context.run(KERNEL, Tensor.ofBytes(strings)).toByteArrays())
                    .isDeepEqualTo(strings);
            assertThat(join.attribute("separator", "東\0").run().toTensor().getString())
                    .isEqualTo("😀東\0\0é");
            assertThat(scope.op("IdentityN")
                            .inputList(Collections.nCopies(100, scope.constant(X)))
                            .runAll())
                    .hasSize(100);
        }
    }

    private static void neverClose() throws InterruptedException {
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.tenon");
        logger.setFilter(entry -> !logged.add(entry.getMessage()));
        assertWorks(EagerContext.open(ContextOptions.create().async(true)).scope(), 1);
        Threads.await("all three were freed", () -> {
            System.gc();
            return logged.size() >= 3;
        });
        logger.setFilter(null);
        assertThat(logged)
                .map(message -> message.substring(0, message.indexOf(" was never closed")))
                .containsExactlyInAnyOrder("ContextOptions", "EagerContext", "EagerScope");
    }
}
