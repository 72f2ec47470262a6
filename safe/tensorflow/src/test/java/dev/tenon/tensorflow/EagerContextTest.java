package dev.tenon.tensorflow;

import static dev.tenon.tensorflow.EagerOpTest.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Footprint;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.ConfigProto;

class EagerContextTest {
    private static final Tensor TWO = Tensor.of(new float[] {1, 2});
    private static final Tensor THREE = Tensor.of(new float[] {1, 2, 3});

    @ParameterizedTest
    @EnumSource(DevicePlacement.class)
    void optionsReachTheContextAndMayCloseFirst(DevicePlacement policy) {
        ContextOptions options =
                ContextOptions.create().config(cpus(2)).threads(1).async(true).devicePlacement(policy);
        try (EagerContext context = EagerContext.open(options);
                EagerScope scope = context.scope()) {
            options.close();

            assertThat(context.isAsync()).isTrue();
            assertThat(context.devicePlacement()).isEqualTo(policy);
            assertThat(context.devices()).extracting(Device::kind).containsExactly("CPU", "CPU");
            assertThat(context.devices().get(1).name()).isEqualTo("/job:localhost/replica:0/task:0/device:CPU:1");
            assertThat(scope.op("Neg").input(TWO).run().toTensor().toFloatArray())
                    .containsExactly(-1, -2);
            assertThatIllegalStateException()
                    .isThrownBy(() -> options.async(false))
                    .withMessage("ContextOptions is closed");
            assertThatIllegalStateException().isThrownBy(() -> EagerContext.open(options));
        }
    }

    @Test
    void thePlacementPolicyDecidesWhetherInputsAreCopied() {
        try (ContextOptions options = ContextOptions.create().config(cpus(2));
                EagerContext silent = EagerContext.open(options);
                EagerContext explicit = EagerContext.open(options.devicePlacement(DevicePlacement.EXPLICIT));
                EagerScope copying = silent.scope();
                EagerScope refusing = explicit.scope()) {
            assertThat(copying.op("Abs").input(TWO).device("CPU:1").run().toTensor())
                    .isEqualTo(TWO);
            assertThatThrownBy(refusing.op("Abs").input(TWO).device("CPU:1")::run)
                    .hasMessageContaining("conflicting devices");
        }
    }

    @Test
    void optionsThatWouldAbortAreRefused() {
        try (ContextOptions options = ContextOptions.create()) {
            refused(() -> options.threads(0), "threads", "0");
            refused(() -> options.threads(1_000_000), "1024");
            refused(() -> options.config(new byte[] {-1, -1}), "ConfigProto");
            refused(() -> options.config(cpus(0)), "device_count");
        }
    }

    @Test
    void aContextMayCloseBeforeItsScopes() {
        int before = Tenon.usage().openContexts();
        EagerContext context = EagerContext.open();
        EagerScope scope = context.scope();
        Variable variable = scope.variable(TWO);
        context.close();

        assertThatIllegalStateException().isThrownBy(context::scope).withMessage("EagerContext is closed");
        assertThat(variable.value()).isEqualTo(TWO);
        EagerTensor result = scope.run("Square", variable.read(scope));
        Tensor copy = result.toTensor();
        scope.close();
        scope.close();
        context.close();

        assertThat(Tenon.usage().openContexts()).isEqualTo(before);
        assertThat(copy.toFloatArray()).containsExactly(1, 4);
        assertThatIllegalStateException().isThrownBy(result::toTensor).withMessage("EagerScope is closed");
        assertThatIllegalStateException().isThrownBy(variable::value);
    }

    @Test
    void aResultLeavesItsScopeOnlyByBeingKept() {
        try (EagerContext context = EagerContext.open();
                EagerContext other = EagerContext.open();
                EagerScope outer = context.scope();
                EagerScope foreign = other.scope()) {
            EagerScope inner = context.scope();
            EagerTensor lost = inner.run("Neg", outer.constant(TWO));
            EagerTensor kept = outer.keep(lost);
            inner.close();

            assertThat(outer.run("Neg", kept).toTensor()).isEqualTo(TWO);
            assertThatIllegalStateException().isThrownBy(() -> outer.run("AddV2", kept, lost));
            refused(() -> foreign.run("Neg", kept), "another EagerContext");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void variablesAreSeparateAndSeenByEveryScope(boolean async) {
        try (EagerContext context = open(async);
                EagerScope scope = context.scope()) {
            Variable first = scope.variable(TWO);
            Variable second = scope.variable(TWO);
            EagerTensor before = first.read(scope);
            for (int step = 0; step < 20; step++) {
                try (EagerScope round = context.scope()) {
                    first.assignAdd(second.read(round));
                }
            }

            assertThat(first.value().toFloatArray()).containsExactly(21, 42);
            assertThat(second.value()).isEqualTo(TWO);
            assertThat(before.toTensor()).isEqualTo(TWO);
            assertThat(scope.run("ResourceGather", first.handle(), scope.constant(Tensor.scalar(1)))
                            .toTensor())
                    .isEqualTo(Tensor.scalar(42f));
            refused(() -> first.assign(THREE), "[2]", "[3]");
            refused(() -> first.assignAdd(Tensor.of(new int[2])), "float32", "int32");
        }
    }

    @Test
    void varyingAttributesDoNotGrowTheContext() {
        ChildJvm.of(VaryingAttributes.class)
                .flags("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")
                .run()
                .assertSuccess();
    }

    static final class VaryingAttributes {
        public static void main(String[] arguments) {
            try (EagerContext context = EagerContext.open();
                    EagerScope outer = context.scope()) {
                Variable variable = outer.variable(Tensor.scalar(-1f));
                Footprint before = Footprint.now();
                for (int i = 0; i < 26_000; i++) {
                    before = i == 6000 ? Footprint.now() : before;
                    try (EagerScope scope = context.scope()) {
                        EagerTensor result = scope.op("LeakyRelu")
                                .input(variable.read(scope))
                                .attribute("alpha", (float) i)
                                .run();
                        assertThat(result.toTensor().getDouble() + i).isZero();
                    }
                }
                // Keeping every kernel would take 37 MB.
                assertThat(Footprint.now().minus(before).rssBytes()).isLessThan(15L << 20);
            }
        }
    }

    @Test
    void tablesAreSeparate() {
        try (EagerContext context = EagerContext.open();
                EagerScope scope = context.scope()) {
            EagerOp newTable = scope.op("MutableHashTableV2")
                    .attribute("key_dtype", DType.STRING)
                    .attribute("value_dtype", DType.FLOAT32);
            EagerTensor filled = newTable.run();
            Tensor keys = Tensor.of(new String[] {"a", "b"});
            scope.op("LookupTableInsertV2").input(filled).input(keys).input(TWO).runAll();

            assertThat(scope.run("LookupTableSizeV2", filled).toTensor().getLong())
                    .isEqualTo(2);
            assertThat(scope.run("LookupTableSizeV2", newTable.run()).toTensor().getLong())
                    .isZero();
        }
    }

    @Test
    void anAsyncFailureReachesWhoeverWaitsAndOnlyItsOwnScope() {
        List<Consumer<EagerScope>> waits = List.of(
                scope -> fail(scope).toTensor(),
                scope -> fail(scope).shape(),
                scope -> scope.run("Neg", fail(scope)).toTensor(),
                scope -> {
                    fail(scope);
                    scope.await();
                });
        try (EagerContext context = open(true);
                EagerScope scope = context.scope();
                EagerScope bystander = context.scope()) {
            for (Consumer<EagerScope> wait : waits) {
                assertThatThrownBy(() -> wait.accept(scope))
                        .isInstanceOf(TenonException.class)
                        .hasMessageContaining("Incompatible shapes");
                assertThat(scope.run("Abs", scope.constant(TWO)).toTensor()).isEqualTo(TWO);
            }

            EagerScope forgetful = context.scope();
            fail(forgetful);
            assertThat(bystander.run("Abs", bystander.constant(TWO)).toTensor()).isEqualTo(TWO);
            assertThat(context.run("Abs", TWO)).isEqualTo(TWO);
            assertThatThrownBy(forgetful::close).hasMessageContaining("Incompatible shapes");
            forgetful.close();
        }
    }

    private static EagerTensor fail(EagerScope scope) {
        return scope.op("AddV2").input(TWO).input(THREE).run();
    }

    private static EagerContext open(boolean async) {
        try (ContextOptions options = ContextOptions.create().async(async)) {
            return EagerContext.open(options);
        }
    }

    private static byte[] cpus(int count) {
        return ConfigProto.newBuilder().putDeviceCount("CPU", count).build().toByteArray();
    }
}
