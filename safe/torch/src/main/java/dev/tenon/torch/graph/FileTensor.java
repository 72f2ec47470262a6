package dev.tenon.torch.graph;

import dev.tenon.DType;
import java.nio.file.Path;
import java.util.List;

/**
 * A little-endian, row-major tensor in a file.
 *
 * @param fileOffset where its {@code byteCount} bytes start
 */
public record FileTensor(Path file, long fileOffset, long byteCount, DType dtype, List<Long> shape) {}
