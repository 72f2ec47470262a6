package dev.tenon.torch.internal.archive;

import dev.tenon.support.Names;
import java.util.Map;

/**
 * One of the programs in a {@code .pt2} file.
 *
 * @param functionName the name of its function in the loaded model
 * @param weights by the names that its input roles use
 */
public record ArchivedProgram(
        String functionName, ProgramFile file, CallingConvention convention, Map<String, StoredTensor> weights) {
    /** The parameter, buffer or constant that a role names. */
    public StoredTensor getWeight(ProgramFile.Role role) {
        StoredTensor weight = weights.get(role.target());
        if (weight == null) {
            throw Refusals.corrupt("it lacks the weight " + Names.quote(role.target()));
        }
        return weight;
    }
}
