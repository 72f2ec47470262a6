package dev.tenon.torch.internal.run;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.state.StateCopy;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * The state that the calls of a model, or of one session, run on. The loaded values are never changed, so that every
 * session can start from them; they are copied on first use. Thread-safe, but no call may be running during {@link
 * #close}.
 */
final class ModelState implements AutoCloseable {
    private final List<Program> programs;
    private final boolean immutable;
    private volatile @Nullable StateCopy copy;

    ModelState(List<Program> programs) {
        this.programs = programs;
        immutable = programs.stream().allMatch(program -> program.stateLayout().isEmpty());
    }

    boolean isImmutable() {
        return immutable;
    }

    /** The leading inputs of the program at an index. */
    List<Handle> getInputs(int programIndex) {
        return immutable ? programs.get(programIndex).state() : getCopy().getRoots(programIndex);
    }

    /** Makes the copy if there is none yet. */
    long getByteCount() {
        return immutable ? 0 : getCopy().getByteCount();
    }

    private StateCopy getCopy() {
        StateCopy existing = copy;
        return existing != null ? existing : createCopy();
    }

    private synchronized StateCopy createCopy() {
        if (copy == null) {
            copy = new StateCopy(programs.stream()
                    .map(program -> new StateCopy.Source(program.stateLayout(), program.state()))
                    .toList());
        }
        return copy;
    }

    /** Frees the copy. A later use starts from the loaded values again. */
    @Override
    public synchronized void close() {
        if (copy != null) {
            copy.close();
            copy = null;
        }
    }
}
