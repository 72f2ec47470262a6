package dev.tenon.executor.step;

import static dev.tenon.executor.step.WinogradTransforms.TAP_COUNT;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import java.util.List;

/**
 * A 3 x 3 convolution by Winograd's algorithm: it transforms the input tiles, multiplies one matrix for each position in
 * a tile, and transforms back. The unit of work is a strip, which is one row of tiles.
 *
 * <p>The transforms spread a value over its tile, so a NaN, an infinity or an outlier's rounding error would reach
 * pixels whose windows don't contain it. An input with such a value gets the direct convolution.
 */
final class WinogradStep extends Step {
    /** Up to this size, the weights stay in the cache, and each thread takes its own strips through all three stages. */
    private static final long MAX_PRIVATE_WEIGHT_BYTES = 1 << 20;

    private static final int PRIVATE_TILES = 12;
    private static final int SHARED_TILES = 96;

    private final Operator.Convolution convolution;
    private final WeightStore store;
    private final WinogradTransforms transforms;
    private final View images;
    private final PanelLayout layout;
    private final long weights;
    private final OutputStage outputStage;
    private final OutlierDetector outliers;

    private final int tileSize;
    /** The size of an input tile. */
    private final int span;

    private final int stripTiles;
    private final int imageStrips;
    /** The strips that go through the stages together. */
    private final int chunkStrips;

    private final boolean privateChunks;
    private final long inputPixelBytes;
    private final long outputPixelBytes;
    /** The bytes between the matrices of two positions, before and after the products. */
    private final long inputMatrixBytes;

    private final long outputMatrixBytes;
    /** The bytes of a row of a half-transformed strip. The scratch memory starts with {@code span + 1} of them. */
    private final long lineBytes;

    WinogradStep(Node node, Operator.Winograd winograd, WeightStore store) {
        super(node);
        this.store = store;
        convolution = winograd.convolution();
        tileSize = winograd.tileSize();
        span = tileSize + TAP_COUNT - 1;
        transforms = WinogradTransforms.forTileSize(tileSize);
        images = node.input(0);
        layout = new PanelLayout(images.size(3), node.input(1).size(0));
        weights = store.derive(
                List.of(WinogradStep.class, node.input(1), tileSize),
                Long.class,
                node.input(1),
                this::transformWeights);
        outputStage = new OutputStage(node, layout.columnCount());
        outliers = new OutlierDetector(images);
        stripTiles = Math.ceilDiv(convolution.width().outputSize(), tileSize);
        imageStrips = Math.ceilDiv(convolution.height().outputSize(), tileSize);
        int stripCount = images.size(0) * imageStrips;
        privateChunks = layout.getByteCount() * span * span <= MAX_PRIVATE_WEIGHT_BYTES
                && stripCount * stripTiles >= 8 * PRIVATE_TILES;
        chunkStrips = Math.min(
                stripCount,
                Math.max(
                        privateChunks ? 1 : 4, Math.ceilDiv(privateChunks ? PRIVATE_TILES : SHARED_TILES, stripTiles)));
        inputPixelBytes = (long) layout.depth() * Float.BYTES;
        outputPixelBytes = (long) layout.columnCount() * Float.BYTES;
        inputMatrixBytes = avoidAliasing(inputPixelBytes * chunkStrips * stripTiles);
        outputMatrixBytes = avoidAliasing(outputPixelBytes * chunkStrips * stripTiles);
        lineBytes =
                avoidAliasing(Math.max(inputPixelBytes, outputPixelBytes) * (stripTiles * tileSize + TAP_COUNT - 1));
    }

    @Override
    public void run(Frame frame) {
        frame.claimShared(this);
        if (outliers.detect(frame)) {
            WindowStep.ofConvolution(node, convolution, store).run(frame);
            return;
        }
        int stripCount = images.size(0) * imageStrips;
        long cycles = node.countMultiplyAdds() / (4L * Cpu.LANE_COUNT);
        if (privateChunks) {
            frame.forEach(Math.ceilDiv(stripCount, chunkStrips), cycles, (thread, chunk) -> {
                int first = chunk * chunkStrips;
                runStages(
                        frame,
                        first,
                        Math.min(chunkStrips, stripCount - first),
                        thread.scratch() + (span + 1) * lineBytes,
                        (count, task) -> {
                            for (int i = 0; i < count; i++) {
                                task.run(thread, i);
                            }
                        });
            });
            return;
        }
        for (int first = 0; first < stripCount; first += chunkStrips) {
            runStages(
                    frame,
                    first,
                    Math.min(chunkStrips, stripCount - first),
                    frame.shared(),
                    (count, task) -> frame.forEach(count, cycles, task));
        }
    }

    /** Runs the tasks of one stage. */
    private interface Loop {
        void run(int count, Frame.IndexTask task);
    }

    private void runStages(Frame frame, int firstStrip, int stripCount, long inputs, Loop loop) {
        long outputs = inputs + inputMatrixBytes * span * span;
        loop.run(
                stripCount,
                (thread, i) ->
                        transformInput(frame, thread, firstStrip + i, inputs + inputPixelBytes * i * stripTiles));
        loop.run(span * span, (thread, position) -> {
            PanelLayout.Operands operands = new PanelLayout.Operands(
                    weights + position * layout.getByteCount(),
                    inputs + position * inputMatrixBytes,
                    outputs + position * outputMatrixBytes);
            layout.multiplyRows(
                    thread.arguments(), operands, stripCount * stripTiles, inputPixelBytes, outputPixelBytes, true);
        });
        loop.run(
                stripCount,
                (thread, i) ->
                        transformOutput(frame, thread, firstStrip + i, outputs + outputPixelBytes * i * stripTiles));
    }

    private void transformInput(Frame frame, ThreadState thread, int strip, long target) {
        KernelArguments arguments = thread.arguments();
        long zeros = thread.scratch() + span * lineBytes;
        long image = frame.locate(images) + strip / imageStrips * images.byteStride(0);
        int top = strip % imageStrips * tileSize - convolution.height().paddingBefore();
        int left = convolution.width().paddingBefore();
        int right = stripTiles * tileSize + TAP_COUNT - 1 - left - images.size(2);
        long rowBytes = images.size(2) * inputPixelBytes;
        if (top < 0 || top + span > images.size(1)) {
            Memory.clear(zeros, rowBytes);
        }
        for (int i = 0; i < span; i++) {
            long line = thread.scratch() + i * lineBytes;
            Memory.clear(line, left * inputPixelBytes);
            Memory.clear(line + left * inputPixelBytes + rowBytes, right * inputPixelBytes);
            arguments.setOperand(i, top + i < 0 || top + i >= images.size(1) ? zeros : image + (top + i) * rowBytes, 0);
            arguments.setOperand(span + i, line + left * inputPixelBytes, 0);
        }
        transforms.input().call(arguments, 1, images.size(2) * layout.depth());
        for (int i = 0; i < span; i++) {
            for (int j = 0; j < span; j++) {
                arguments.setOperand(
                        j, thread.scratch() + i * lineBytes + j * inputPixelBytes, tileSize * inputPixelBytes);
                arguments.setOperand(span + j, target + (i * span + j) * inputMatrixBytes, inputPixelBytes);
            }
            transforms.input().call(arguments, stripTiles, layout.depth());
        }
    }

    private void transformOutput(Frame frame, ThreadState thread, int strip, long source) {
        KernelArguments arguments = thread.arguments();
        for (int i = 0; i < span; i++) {
            for (int j = 0; j < span; j++) {
                arguments.setOperand(j, source + (i * span + j) * outputMatrixBytes, outputPixelBytes);
            }
            for (int j = 0; j < tileSize; j++) {
                arguments.setOperand(
                        span + j, thread.scratch() + i * lineBytes + j * outputPixelBytes, tileSize * outputPixelBytes);
            }
            transforms.output().call(arguments, stripTiles, layout.columnCount());
        }
        int height = convolution.height().outputSize();
        int width = convolution.width().outputSize();
        int top = strip % imageStrips * tileSize;
        int firstPixel = (strip / imageStrips * height + top) * width;
        int rowCount = Math.min(tileSize, height - top);
        for (int i = 0; i < span; i++) {
            arguments.setOperand(i, thread.scratch() + i * lineBytes, 0);
        }
        for (int i = 0; i < tileSize; i++) {
            long discarded = thread.scratch() + span * lineBytes;
            arguments.setOperand(
                    span + i, i < rowCount ? outputStage.locate(frame, firstPixel + i * width, 0) : discarded, 0);
        }
        transforms.output().call(arguments, 1, width * layout.columnCount());
        outputStage.applyInPlace(frame, arguments, firstPixel, rowCount * width, 0, layout.columnCount());
    }

    /** Returns the address of one packed matrix for each position. */
    private long transformWeights() {
        long target = store.allocate(layout.getByteCount() * span * span);
        KernelArguments arguments = new KernelArguments(false);
        try (Mapping scratch = new Mapping(layout.getPanelBytes() * TAP_COUNT * (TAP_COUNT + span))) {
            for (int panel = 0; panel < layout.getPanelCount(); panel++) {
                long tapBytes = layout.depth() * layout.getRowBytes(panel);
                long rowBytes = TAP_COUNT * tapBytes;
                layout.packTaps(arguments, node.input(1), panel, scratch.address());
                for (int i = 0; i < TAP_COUNT + span; i++) {
                    arguments.setOperand(i, scratch.address() + i * rowBytes, 0);
                }
                transforms.weight().call(arguments, 1, (int) (rowBytes / Float.BYTES));
                for (int i = 0; i < TAP_COUNT; i++) {
                    arguments.setOperand(i, scratch.address() + TAP_COUNT * rowBytes + i * tapBytes, rowBytes);
                }
                for (int i = 0; i < span; i++) {
                    long matrix = target + i * layout.getByteCount();
                    arguments.setOperand(
                            TAP_COUNT + i, matrix + panel * layout.getPanelBytes(), span * layout.getByteCount());
                }
                transforms.weight().call(arguments, span, (int) (tapBytes / Float.BYTES));
            }
        }
        return target;
    }

    @Override
    public long getScratchBytes() {
        return (span + 1) * lineBytes + (privateChunks ? getChunkBytes() : 0);
    }

    @Override
    public long getSharedBytes() {
        return Math.max(outliers.getSharedBytes(), privateChunks ? 0 : getChunkBytes());
    }

    private long getChunkBytes() {
        return (inputMatrixBytes + outputMatrixBytes) * span * span;
    }

    /** An odd number of cache lines, so that streams at this distance use different sets of the cache. */
    private static long avoidAliasing(long byteCount) {
        return Memory.alignUp(byteCount, Memory.ALIGNMENT) | Memory.ALIGNMENT;
    }
}
