package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.CorpusRunner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Mistakes with a call's arguments. A TorchScript signature has no dtypes or shapes, so there the model objects. */
final class ArgumentMistakes {
    private ArgumentMistakes() {}

    static void wrongShape(Probe probe) {
        try (Model model = probe.load()) {
            Map<String, Tensor> column =
                    probe.with(Map.of("bias", probe.input("bias").reshape(4, 1)));
            if (probe.format == ModelFormat.TORCHSCRIPT) {
                assertFailsInside(model, column, "size of tensor");
            } else {
                assertRefused(model, column, "'bias'", "float32[4]", "float32[4, 1]");
                assertRefused(model, probe.with(Map.of("x", Tensor.zeros(DType.FLOAT32, 16, 5))), "'x'", "[16, 5]");
            }
            if (probe.format == ModelFormat.PT2) {
                Map<String, Tensor> tooMany =
                        Map.of("x", Tensor.zeros(DType.FLOAT32, 513, 4), "ids", Tensor.zeros(DType.INT64, 513));
                assertRefused(model, probe.with(tooMany), "'x'", "512", "513");
                assertRefused(model, probe.with(Map.of("ids", Tensor.zeros(DType.INT64, 1))), "'ids'", "16");
            }
            probe.assertWorks(model);
        }
    }

    static void wrongDtype(Probe probe) {
        try (Model model = probe.load()) {
            Map<String, Tensor> floats =
                    probe.with(Map.of("ids", probe.input("ids").cast(DType.FLOAT32)));
            if (probe.format == ModelFormat.TORCHSCRIPT) {
                assertFailsInside(model, floats, "Long");
            } else {
                assertRefused(model, floats, "'ids'", "int64", "float32[16]");
            }
            assertRefused(model, probe.with(Map.of("x", Tensor.zeros(DType.STRING, 16, 4))), "'x'", "string");
            if (probe.takesText()) {
                assertRefused(model, probe.with(Map.of("text", Tensor.scalar(1f))), "'text'", "str", "float32");
            }
            probe.assertWorks(model);
        }
    }

    static void wrongNames(Probe probe) {
        try (Model model = probe.load()) {
            Map<String, Tensor> inputs = probe.with(Map.of());
            Tensor bias = inputs.remove("bias");
            assertRefused(model, inputs, "missing input 'bias'", "ids");
            inputs.put("bais", bias);
            assertRefused(model, inputs, "'bais'", "did you mean 'bias'", "ids");
            assertRefused(model, probe.with(Map.of("surplus", bias)), "'surplus'", "bias", "ids");
            String name = model.defaultFunction().name();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.function(name + "s"))
                    .withMessageContaining("did you mean '" + name + "'");
            probe.assertWorks(model);
        }
    }

    static void oddBuffers(Probe probe) {
        float[] values = probe.input("x").toFloatArray();
        ByteBuffer bigEndian = ByteBuffer.allocateDirect(7 + values.length * 4).order(ByteOrder.BIG_ENDIAN);
        bigEndian.position(7).asFloatBuffer().put(values);
        try (Model model = probe.load()) {
            for (ByteBuffer buffer : List.of(bigEndian, bigEndian.asReadOnlyBuffer(), bigEndian.slice())) {
                int position = buffer.position();
                for (Tensor x : List.of(
                        Tensor.of(DType.FLOAT32, buffer, Probe.ROWS, 4),
                        Tensor.of(buffer.asFloatBuffer(), Probe.ROWS, 4))) {
                    probe.source.firstCall().assertMatches(model.run(probe.with(Map.of("x", x))));
                }
                assertThat(buffer.position()).isEqualTo(position);
            }
        }
    }

    static void oddStrings(Probe probe) {
        byte[] everyByte = new byte[256];
        for (int i = 0; i < everyByte.length; i++) {
            everyByte[i] = (byte) (255 - i);
        }
        List<Tensor> texts = new ArrayList<>(List.of(
                Tensor.scalar("😀 東京"),
                Tensor.scalar("\0a\0"),
                Tensor.scalar("é".repeat(1 << 19)),
                Tensor.ofBytes(new byte[][] {everyByte}).reshape()));
        for (int length = 0; length <= 25; length++) {
            texts.add(Tensor.scalar("abcdefghijklmnopqrstuvwxyz".substring(0, length)));
        }
        try (Model model = probe.load()) {
            for (Tensor text : texts) {
                Map<String, Tensor> inputs = probe.with(Map.of("text", text));
                if (probe.takesText()) {
                    assertThat(probe.output(model.run(inputs), 4)).isEqualTo(text);
                } else {
                    assertRefused(model, inputs, "no input 'text'");
                }
            }
        }
    }

    static void viewsAndTrainMode(Probe probe) {
        CorpusRunner.check(probe.source, LoadOptions.defaults());
        CorpusRunner.check(probe.source, LoadOptions.defaults().withRewrites(false));
    }

    private static void assertRefused(Model model, Map<String, Tensor> inputs, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> model.run(inputs))
                .satisfies(e -> assertThat(e.getMessage().lines().findFirst().orElseThrow())
                        .contains(model.toString())
                        .contains(words));
    }

    private static void assertFailsInside(Model model, Map<String, Tensor> inputs, String words) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> model.run(inputs))
                .withMessageContaining(words)
                .withMessageNotContaining("frame #");
    }
}
