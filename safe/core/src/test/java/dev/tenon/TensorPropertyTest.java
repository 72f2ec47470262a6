package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.support.Shapes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class TensorPropertyTest {
    @Provide
    Arbitrary<Tensor> tensors() {
        Arbitrary<long[]> shapes = Arbitraries.longs()
                .between(0, 4)
                .array(long[].class)
                .ofMinSize(1)
                .ofMaxSize(4);
        return Combinators.combine(
                        Arbitraries.of(DType.class), shapes, Arbitraries.longs().map(Random::new))
                .as(TensorPropertyTest::random);
    }

    private static Tensor random(DType dtype, long[] shape, Random random) {
        int size = (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        byte[][] elements = new byte[size][];
        ByteBuffer all = ByteBuffer.allocate(size * 16);
        for (int i = 0; i < size; i++) {
            elements[i] = new byte[dtype == DType.STRING ? random.nextInt(16) : dtype.byteSize()];
            random.nextBytes(elements[i]);
            all.put(elements[i]);
        }
        return dtype == DType.STRING ? Tensor.ofBytes(elements, shape) : Tensor.of(dtype, all.flip(), shape);
    }

    @Provide
    Arbitrary<long[]> anyShapes() {
        return Arbitraries.oneOf(
                        Arbitraries.longs().between(-1, 3),
                        Arbitraries.integers().between(0, 63).map(bit -> 1L << bit))
                .array(long[].class)
                .ofMaxSize(5);
    }

    @Property(seed = "1", tries = 300)
    void splittingAndJoiningGivesItBack(@ForAll("tensors") Tensor tensor, @ForAll @IntRange(max = 4) int at) {
        long cut = Math.min(at, tensor.dim(0));
        Tensor joined = Tensor.concat(List.of(tensor.slice(0, cut), tensor.slice(cut, tensor.dim(0))));

        assertThat(joined).isEqualTo(tensor).hasSameHashCodeAs(tensor);
    }

    @Property(seed = "2", tries = 300)
    void itsBytesGiveItBack(@ForAll("tensors") Tensor tensor) {
        Tensor copy = tensor.dtype() == DType.STRING
                ? Tensor.ofBytes(tensor.toByteArrays(), tensor.shape())
                : Tensor.of(tensor.dtype(), tensor.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN), tensor.shape());

        assertThat(copy).isEqualTo(tensor);
    }

    @Property(seed = "3", tries = 200)
    void serializationGivesItBack(@ForAll("tensors") Tensor tensor) throws Exception {
        assertThat(SerializationTest.read(SerializationTest.write(tensor))).isEqualTo(tensor);
    }

    @Property(seed = "4", tries = 500)
    void everyHalfSurvivesWidening(@ForAll short bits, @ForAll boolean brain) {
        Tensor half = Tensor.scalar(bits).reinterpret(brain ? DType.BFLOAT16 : DType.FLOAT16);
        Tensor back = half.cast(DType.FLOAT32).cast(half.dtype());

        assertThat(Float.floatToIntBits(back.getFloat())).isEqualTo(Float.floatToIntBits(half.getFloat()));
    }

    @Property(seed = "5", tries = 1000)
    void aShapeIsCountedExactlyOrRefused(@ForAll("anyShapes") long[] shape) {
        BigInteger extent = Arrays.stream(shape)
                .filter(dim -> dim != 0)
                .mapToObj(BigInteger::valueOf)
                .reduce(BigInteger.ONE, BigInteger::multiply);
        boolean empty = Arrays.stream(shape).anyMatch(dim -> dim == 0);
        long limit = empty ? Long.MAX_VALUE / 16 : Shapes.MAX_ARRAY;

        if (Arrays.stream(shape).anyMatch(dim -> dim < 0) || extent.compareTo(BigInteger.valueOf(limit)) > 0) {
            assertThatIllegalArgumentException().isThrownBy(() -> Shapes.size(shape));
        } else {
            assertThat(Shapes.size(shape)).isEqualTo(empty ? 0 : extent.intValueExact());
        }
    }
}
