package dev.tenon.isolation;

import dev.tenon.Backend;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFile;
import dev.tenon.ModelFormat;
import dev.tenon.RuntimeInfo;
import dev.tenon.TenonException;
import dev.tenon.files.Staging;
import dev.tenon.isolation.protocol.ProcessMemory;
import java.nio.file.Path;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** The provider of {@link LoadOptions#withProcessIsolation}. It has no format and no runtime of its own. */
public final class IsolationBackend implements Backend {
    @Override
    public @Nullable LoadedModel interceptLoad(ModelFile file, LoadOptions options) {
        if (!options.processIsolation()) {
            return null;
        }
        if (options.memoryLimit() > 0
                && ProcessMemory.read(ProcessHandle.current().pid()).usedBytes() == 0) {
            throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "withMemoryLimit requires Linux's /proc");
        }
        return IsolatedModel.load(file, options);
    }

    @Override
    public Set<ModelFormat> formats() {
        return Set.of();
    }

    @Override
    public @Nullable Location recognize(Path path, Staging staging) {
        return null;
    }

    @Override
    public void validate(ModelFormat format, LoadOptions options) {
        throw createNoFormatException();
    }

    @Override
    public RuntimeInfo start() {
        throw createNoFormatException();
    }

    @Override
    public void loadOpLibrary(Path library) {
        throw createNoFormatException();
    }

    @Override
    public LoadedModel load(Location location, LoadOptions options) {
        throw createNoFormatException();
    }

    private static UnsupportedOperationException createNoFormatException() {
        return new UnsupportedOperationException("process isolation recognizes no format; see interceptLoad");
    }
}
