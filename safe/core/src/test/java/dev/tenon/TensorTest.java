package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TensorTest {
    @Test
    void dataAloneIsAVectorAndAnEmptyShapeIsAScalar() {
        assertThat(Tensor.of(new float[] {7}).shape()).containsExactly(1);
        assertThat(Tensor.of(new float[] {7}, new long[0])).isEqualTo(Tensor.scalar(7f));
        assertThat(Tensor.of(new long[] {1, 2, 3, 4, 5, 6}, 2, 3).getLong(1, 0)).isEqualTo(4);
    }

    @Test
    void nothingThatACallerHoldsCanChangeIt() {
        float[] data = {1, 2};
        long[] shape = {2, 1};
        Tensor tensor = Tensor.of(data, shape);
        data[0] = 9;
        shape[0] = 9;
        tensor.toFloatArray()[1] = 9;
        tensor.shape()[1] = 9;

        assertThat(tensor).isEqualTo(Tensor.of(new float[][] {{1}, {2}}));
        assertThatThrownBy(() -> tensor.asFloatBuffer().put(0, 9)).isInstanceOf(ReadOnlyBufferException.class);
    }

    @Test
    void refusesShapesThatWouldAbortARuntime() {
        long[] rank300 = new long[300];
        Arrays.fill(rank300, 1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[2], -2, -1))
                .withMessageContaining("negative");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[0], 1L << 32, 1L << 32))
                .withMessageContaining("overflows");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[0], 0, 1L << 40, 1L << 40))
                .withMessageContaining("overflows");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.zeros(DType.FLOAT32, 1 << 20, 1 << 20))
                .withMessageContaining("more than a Java array holds");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[1], rank300))
                .withMessageContaining("rank 300");
    }

    @Test
    void refusesDataThatDoesNotFillItsShape() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new int[5], 2, 3))
                .withMessage("Shape [2, 3] needs 6 elements, but got 5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.wrap(new int[7], 2, 3))
                .withMessage("Shape [2, 3] needs 6 elements, but got 7");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(DType.INT32, ByteBuffer.allocate(7), 2))
                .withMessage("int32[2] needs 8 bytes, but got 7");
    }

    @Test
    void namesTheRowThatIsNullOrUneven() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.ofNested(new int[][][] {{{1, 2}, {3, 4}}, {{5, 6}, {7}}}))
                .withMessage("Row [1, 1] has 1 elements, but the first has 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[][] {{1}, null}))
                .withMessage("Row [1] is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new float[][] {null, {1}}))
                .withMessage("Row [0] is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new String[] {"a", null}))
                .withMessage("String 1 is null");
    }

    @Test
    void readsAnyKindOfBufferAndLeavesItsPosition() {
        Tensor expected = Tensor.of(new float[] {2, 3});
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(17)
                    .order(order)
                    .put((byte) 0)
                    .putFloat(1)
                    .putFloat(2)
                    .putFloat(3);
            ByteBuffer advanced = bytes.flip().position(5).asReadOnlyBuffer().order(order);
            FloatBuffer floats =
                    bytes.slice(1, 12).order(order).asFloatBuffer().position(1).asReadOnlyBuffer();

            assertThat(Tensor.of(DType.FLOAT32, advanced, 2)).isEqualTo(expected);
            assertThat(Tensor.of(floats, 2)).isEqualTo(expected);
            assertThat(advanced.position()).isEqualTo(5);
            assertThat(floats.position()).isEqualTo(1);
        }
    }

    @Test
    void neverChangesTextSilently() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.scalar("a\ud83d"))
                .withMessageContaining("surrogate");
        assertThatIllegalStateException()
                .isThrownBy(() -> Tensor.ofBytes(new byte[][] {{(byte) 0xff}}).toStringArray())
                .withMessageContaining("not UTF-8");
        assertThat(Tensor.scalar("\uFFFD").getString()).isEqualTo("\uFFFD");
    }

    @Test
    void readsOnlyAsTypesThatLoseNothing() {
        Tensor unsigned = Tensor.of(new byte[] {-1}).reinterpret(DType.UINT8);

        assertThat(unsigned.toLongArray()).containsExactly(255);
        assertThat(unsigned.toByteArray()).containsExactly(-1);
        assertThat(Tensor.ofComplex(new float[] {1, 2}, 1).toDoubleArray()).containsExactly(1, 2);
        assertThatIllegalStateException()
                .isThrownBy(() -> Tensor.scalar(1L).toIntArray())
                .withMessageContaining("int64[] as int32");
        assertThatIllegalStateException().isThrownBy(() -> Tensor.scalar(1).getFloat());
    }

    /** The bit patterns are those of IEEE 754 binary16, and of the upper half of a binary32. */
    @Test
    void roundsToHalfPrecisionWithTiesToEven() {
        float[] values = {1, -2, 65504, 65520, 0x1p-24f, 0x1p-25f, 1 + 0x1p-11f, 1 + 0x3p-11f, -0f};

        assertThat(Tensor.of(values)
                        .cast(DType.FLOAT16)
                        .reinterpret(DType.UINT16)
                        .toIntArray())
                .containsExactly(0x3c00, 0xc000, 0x7bff, 0x7c00, 1, 0, 0x3c00, 0x3c02, 0x8000);
        assertThat(Tensor.of(new float[] {1 + 0x1p-8f, 1 + 0x3p-8f, Float.NaN})
                        .cast(DType.BFLOAT16)
                        .toFloatArray())
                .containsExactly(1, 1 + 0x1p-6f, Float.NaN);
    }

    @Test
    void aCastRefusesWhatTheTargetCannotHold() {
        assertThat(Tensor.scalar(0x1p63).cast(DType.UINT64).getLong()).isEqualTo(Long.MIN_VALUE);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new long[] {0, 1L << 31}).cast(DType.INT32))
                .withMessage("Element 1 is 2147483648, which int32 can't hold");
        assertThatIllegalArgumentException().isThrownBy(() -> Tensor.scalar(-1).cast(DType.UINT64));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.scalar(Float.NaN).cast(DType.INT64));
    }

    @Test
    void copiesIntoTheCallersArray() {
        long[] target = new long[4];
        Tensor.of(new int[] {5, 6}).copyTo(target, 1);

        assertThat(target).containsExactly(0, 5, 6, 0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tensor.of(new int[2]).copyTo(target, 3));
    }

    @Test
    void describesItselfBrieflyAndSafely() {
        assertThat(Tensor.zeros(DType.FLOAT32, 1000, 2))
                .hasToString("float32[1000, 2] {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, ...}");
        assertThat(Tensor.scalar("\u001b[2J")).hasToString("string[] {\"\\u001b[2J\"}");
    }
}
