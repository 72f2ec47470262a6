package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.testing.ChildJvm;
import dev.tenon.torch.Aten;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Large arrays cross JNI by another way than small ones. */
class LargeTensorsTest {
    @Test
    void everyKindOfArrayComesBackExactly() {
        ChildJvm.Exit exit =
                ChildJvm.of(RoundTrips.class).flags("-Xcheck:jni").run().assertSuccess();

        assertThat(exit.stdout() + exit.stderr()).doesNotContain("WARNING in native method");
    }

    static final class RoundTrips {
        public static void main(String[] arguments) {
            byte[] bytes = new byte[1_000_008];
            new Random(1).nextBytes(bytes);
            try (EagerContext context = EagerContext.open()) {
                for (DType dtype :
                        List.of(DType.UINT8, DType.FLOAT16, DType.INT32, DType.INT64, DType.FLOAT32, DType.FLOAT64)) {
                    Tensor tensor = Tensor.of(dtype, ByteBuffer.wrap(bytes), bytes.length / dtype.byteSize());

                    assertThat(context.run("Identity", tensor)).isEqualTo(tensor);
                    assertThat(Aten.call("clone", tensor).tensor()).isEqualTo(tensor);
                }
                // A result that is computed shows that the byte order was right on the native side too.
                assertThat(context.run("Neg", Tensor.zeros(DType.FLOAT32, 100_000))
                                .getFloat(99_999))
                        .isEqualTo(Float.valueOf(-0f));
            }
        }
    }
}
