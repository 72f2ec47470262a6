package dev.tenon.executor.step;

import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.kernel.TileKernel.Segment;
import dev.tenon.executor.step.PixelBlock.Geometry;
import java.util.List;

/** A direct convolution or a pooling, which reads each window where it is in the image. */
final class WindowStep extends Step {
    private final TileKernel kernel;
    private final Geometry geometry;
    private final int groupCount;
    private final PanelLayout layout;
    private final long weights;
    private final int pixelCount;
    /** The blocks of one image. */
    private final PixelBlock[] blocks;

    private final OutputStage outputStage;

    private WindowStep(Node node, TileKernel kernel, Geometry geometry, int groupCount, long weights) {
        super(node);
        this.kernel = kernel;
        this.geometry = geometry;
        this.groupCount = groupCount;
        this.weights = weights;
        int channelCount = geometry.outputChannels();
        layout = new PanelLayout(
                geometry.height().kernelSize() * geometry.width().kernelSize() * geometry.depth(),
                channelCount / groupCount);
        pixelCount = geometry.height().outputSize() * geometry.width().outputSize();
        int pixelFloats = geometry.image().size(3)
                * geometry.height().stride()
                * geometry.width().stride();
        blocks = new PixelBlock
                [Math.ceilDiv(pixelCount, Blocking.getMaxBlockRows(Math.max(1, pixelFloats), channelCount))];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = new PixelBlock(geometry, (int) ((long) pixelCount * i / blocks.length), (int)
                    (pixelCount * (i + 1L) / blocks.length));
        }
        outputStage = new OutputStage(node, channelCount);
    }

    static WindowStep ofConvolution(Node node, Operator.Convolution convolution, WeightStore store) {
        View weight = node.input(1);
        boolean depthwise = weight.size(3) == 1 && weight.size(0) == convolution.groupCount();
        int groupCount = depthwise ? 1 : convolution.groupCount();
        Geometry geometry = new Geometry(
                node.input(0), convolution.height(), convolution.width(), weight.size(3), !depthwise, weight.size(0));
        TileKernel kernel = depthwise ? TileKernel.DEPTHWISE : TileKernel.PRODUCT;
        return new WindowStep(node, kernel, geometry, groupCount, PanelLayout.pack(weight, groupCount, store));
    }

    static WindowStep ofPool(Node node, Operator.Pool pool) {
        Geometry geometry = new Geometry(
                node.input(0),
                pool.height(),
                pool.width(),
                1,
                false,
                node.input(0).size(3));
        return new WindowStep(node, pool.maximum() ? TileKernel.MAX : TileKernel.SUM, geometry, 1, 0);
    }

    @Override
    public void run(Frame frame) {
        View images = geometry.image();
        int groupPanels = layout.getPanelCount();
        int imageCount = images.size(0);
        Blocking blocking = Blocking.of(
                imageCount * pixelCount, imageCount * blocks.length, layout, groupCount, frame.threadCount());
        blocking.run(frame, (thread, index, startPanel, endPanel) -> {
            KernelArguments arguments = thread.arguments();
            int image = index / blocks.length;
            PixelBlock block = blocks[index % blocks.length];
            List<Segment> segments = block.load(arguments);
            for (int group = startPanel / groupPanels; group * groupPanels < endPanel; group++) {
                PanelLayout.Operands operands = new PanelLayout.Operands(
                        weights + group * layout.getByteCount(),
                        frame.locate(images)
                                + image * images.byteStride(0)
                                + (long) group * geometry.depth() * Float.BYTES,
                        outputStage.locate(frame, image * pixelCount, group * layout.columnCount()));
                int first = group * groupPanels;
                layout.multiply(
                        arguments,
                        kernel,
                        segments,
                        operands,
                        Math.max(0, startPanel - first),
                        Math.min(groupPanels, endPanel - first));
            }
            int column = getColumn(startPanel);
            outputStage.applyInPlace(
                    frame,
                    arguments,
                    image * pixelCount + block.start(),
                    block.pixelCount(),
                    column,
                    getColumn(endPanel) - column);
        });
    }

    @Override
    public long estimateHeapBytes() {
        return super.estimateHeapBytes() * blocks.length + 2L * Long.BYTES * pixelCount;
    }

    private int getColumn(int panel) {
        return panel / layout.getPanelCount() * layout.columnCount() + panel % layout.getPanelCount() * PANEL_COLUMNS;
    }
}
