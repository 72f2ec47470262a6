package dev.tenon.isolation.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values cross a real connection unchanged, wherever its chunks end. */
class ProtocolTest {
    private static final int CHUNK_BYTES = 1 << 20;

    private Connection sender;
    private Connection receiver;

    @BeforeEach
    void connect(@TempDir Path directory) throws IOException {
        Path memoryFile = directory.resolve("buffer");
        Connection.createMemoryFile(memoryFile);
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(directory.resolve("socket")));
            sender = new Connection(SocketChannel.open(server.getLocalAddress()), memoryFile);
            receiver = new Connection(server.accept(), memoryFile);
        }
    }

    @AfterEach
    void disconnect() throws IOException {
        sender.close();
        receiver.close();
    }

    @ParameterizedTest
    @EnumSource(value = DType.class, mode = EnumSource.Mode.EXCLUDE, names = "STRING")
    void tensorsCrossAtAnyAlignment(DType dtype) {
        Random random = new Random(dtype.ordinal());
        List<Tensor> tensors = List.of(
                createRandomTensor(DType.UINT8, 2 * random.nextInt(8) + 1, random),
                createRandomTensor(dtype, 0, random),
                createRandomTensor(dtype, 2 * CHUNK_BYTES / dtype.byteSize() + random.nextInt(100), random),
                Tensor.zeros(dtype));

        assertThat(transferTensors(tensors)).isEqualTo(tensors);
    }

    @Test
    void everyValueCanLieAtTheEndOfAChunk() {
        Tensor strings = Tensor.of(new String[] {"", "a\0b", "\uD83D\uDE00"}, 3);
        for (int gap = 64; gap < 160; gap++) {
            List<Tensor> tensors = List.of(Tensor.zeros(DType.UINT8, CHUNK_BYTES - gap), strings);

            assertThat(transferTensors(tensors)).isEqualTo(tensors);
        }
    }

    @Test
    void theUnreadPartOfAMessageIsSkipped() {
        Tensor large = Tensor.zeros(DType.UINT8, 3 * CHUNK_BYTES);
        transfer(writer -> writer.writeTensor(large), MessageReader::readInt);

        assertThat(transfer(writer -> writer.writeString("next"), MessageReader::readString))
                .isEqualTo("next");
    }

    /** Fails for an option that is added to {@link LoadOptions} and not to {@link Codecs}. */
    @Test
    void everyOptionCrosses() throws ReflectiveOperationException {
        LoadOptions options = LoadOptions.defaults()
                .withTags(List.of("train", "gpu"))
                .withOutputs(List.of("top:1"))
                .withThreads(1)
                .withSample(Map.of("x", Tensor.scalar(1L)))
                .withTuningBudget(Duration.ofNanos(7))
                .withRewrites(false)
                .withBfloat16(true)
                .withInt8(true)
                .withOpLibraries(List.of(Path.of("ops.so")));

        LoadOptions received = transfer(writer -> Codecs.writeOptions(writer, options), Codecs::readOptions);

        for (Method method : LoadOptions.class.getMethods()) {
            if (method.getName().startsWith("with")
                    && !Set.of("withProcessIsolation", "withMemoryLimit").contains(method.getName())) {
                String name = method.getName().substring("with".length());
                Method getter = LoadOptions.class.getMethod(Character.toLowerCase(name.charAt(0)) + name.substring(1));
                assertThat(getter.invoke(received))
                        .as(name)
                        .isEqualTo(getter.invoke(options))
                        .isNotEqualTo(getter.invoke(LoadOptions.defaults()));
            }
        }
    }

    @Test
    void aClosedPeerEndsTheWait() throws IOException {
        sender.close();

        assertThatThrownBy(receiver::beginRead).isInstanceOf(UncheckedIOException.class);
    }

    private List<Tensor> transferTensors(List<Tensor> tensors) {
        return transfer(
                writer -> writer.writeList(tensors, writer::writeTensor),
                reader -> reader.readList(reader::readTensor));
    }

    /** A request and an empty response. */
    private <T> T transfer(Consumer<MessageWriter> write, Function<MessageReader, T> read) {
        CompletableFuture<Void> request = CompletableFuture.runAsync(() -> {
            sender.beginWrite();
            write.accept(new MessageWriter(sender));
            sender.endWrite();
            sender.beginRead();
        });
        receiver.beginRead();
        T value = read.apply(new MessageReader(receiver));
        receiver.beginWrite();
        receiver.endWrite();
        request.join();
        return value;
    }

    private static Tensor createRandomTensor(DType dtype, int elementCount, Random random) {
        byte[] bytes = new byte[elementCount * dtype.byteSize()];
        random.nextBytes(bytes);
        Storage storage = Tensors.allocate(dtype, elementCount);
        storage.read(ByteBuffer.wrap(bytes), 0, storage.length());
        return Tensors.adopt(dtype, new long[] {elementCount}, storage);
    }
}
