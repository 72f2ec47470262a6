package dev.tenon.isolation.protocol;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Signature;
import dev.tenon.Backend.StateAccess;
import dev.tenon.Plan;
import java.util.List;

/** What the application must know of a loaded model or session without asking the worker. Immutable. */
public record ModelDescription(long nativeBytes, List<FunctionDescription> functions) {
    /** One function, with its plan at the time of the description. */
    public record FunctionDescription(Signature signature, StateAccess stateAccess, Plan plan) {}

    public static ModelDescription of(long nativeBytes, List<? extends Executable> functions) {
        return new ModelDescription(
                nativeBytes,
                functions.stream()
                        .map(function ->
                                new FunctionDescription(function.signature(), function.stateAccess(), function.plan()))
                        .toList());
    }

    public static ModelDescription read(MessageReader reader) {
        return new ModelDescription(
                reader.readLong(),
                reader.readList(() -> new FunctionDescription(
                        Codecs.readSignature(reader), reader.readEnum(StateAccess.values()), Codecs.readPlan(reader))));
    }

    public void write(MessageWriter writer) {
        writer.writeLong(nativeBytes);
        writer.writeList(functions, function -> {
            Codecs.writeSignature(writer, function.signature());
            writer.writeEnum(function.stateAccess());
            Codecs.writePlan(writer, function.plan());
        });
    }
}
