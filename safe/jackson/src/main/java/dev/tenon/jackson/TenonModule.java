package dev.tenon.jackson;

import dev.tenon.DType;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.io.TensorJson;
import dev.tenon.support.Names;
import java.io.Serial;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

/**
 * Writes and reads {@link Tensor} and {@link Outputs} as {@link TensorJson} does. Thread-safe.
 *
 * <p>A float32, int64, bool or string tensor is written as nested arrays, from which a reader infers that dtype. Any
 * other is written as an object with {@code dtype}, {@code shape} and {@code values}, so that it is read back exactly.
 */
public final class TenonModule extends SimpleModule {
    @Serial
    private static final long serialVersionUID = 1L;

    private static final JsonFactory JSON = new JsonFactory();
    private static final String NAME = "tensor";
    private static final Set<DType> INFERRED_DTYPES = Set.of(DType.FLOAT32, DType.INT64, DType.BOOL, DType.STRING);

    /** Creates the module, which {@code findAndAddModules} also finds. */
    public TenonModule() {
        super(TenonModule.class.getName());
        addSerializer(Tensor.class, new TensorSerializer());
        addSerializer(Outputs.class, new OutputsSerializer());
        addDeserializer(Tensor.class, new TensorDeserializer());
        addDeserializer(Outputs.class, new OutputsDeserializer());
    }

    private static final class TensorSerializer extends ValueSerializer<Tensor> {
        @Override
        public void serialize(Tensor tensor, JsonGenerator generator, SerializationContext context) {
            if (INFERRED_DTYPES.contains(tensor.dtype())) {
                writeValues(tensor, generator);
                return;
            }
            generator
                    .writeStartObject()
                    .writeStringProperty("dtype", tensor.dtype().toString());
            generator.writeName("shape").writeArray(tensor.shape(), 0, tensor.rank());
            writeValues(tensor, generator.writeName("values"));
            generator.writeEndObject();
        }

        /** Copies tokens and not text, so that trees and binary formats work too. */
        private static void writeValues(Tensor tensor, JsonGenerator generator) {
            try (JsonParser parser =
                    JSON.createParser(ObjectReadContext.empty(), TensorJson.write(Map.of(NAME, tensor)))) {
                parser.nextToken();
                parser.nextValue();
                generator.copyCurrentStructure(parser);
            }
        }
    }

    private static final class OutputsSerializer extends ValueSerializer<Outputs> {
        @Override
        public void serialize(Outputs outputs, JsonGenerator generator, SerializationContext context) {
            generator.writeStartObject();
            outputs.asMap().forEach((name, tensor) -> context.writeValue(generator.writeName(name), tensor));
            generator.writeEndObject();
        }
    }

    private static final class TensorDeserializer extends ValueDeserializer<Tensor> {
        @Override
        public Tensor deserialize(JsonParser parser, DeserializationContext context) {
            StringWriter json = new StringWriter();
            try (JsonGenerator generator = JSON.createGenerator(ObjectWriteContext.empty(), json)) {
                generator.copyCurrentStructure(parser);
            }
            try {
                TensorJson.Inputs inputs =
                        TensorJson.read(NAME, json.toString(), List.of(new TensorSpec(NAME, null, null)));
                Tensor tensor = inputs.tensors().get(NAME);
                return tensor != null
                        ? tensor
                        : context.reportInputMismatch(
                                Tensor.class, "expected nested arrays, or an object with dtype and values");
            } catch (IllegalArgumentException e) {
                return context.reportInputMismatch(Tensor.class, "%s", e.getMessage());
            }
        }
    }

    private static final class OutputsDeserializer extends ValueDeserializer<Outputs> {
        @Override
        public Outputs deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.START_OBJECT)) {
                return context.reportInputMismatch(Outputs.class, "expected an object of names and tensors");
            }
            Map<String, Tensor> tensors = new LinkedHashMap<>();
            while (parser.nextValue() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                if (tensors.put(name, new TensorDeserializer().deserialize(parser, context)) != null) {
                    return context.reportInputMismatch(Outputs.class, "the output %s occurs twice", Names.quote(name));
                }
            }
            return Outputs.of(tensors);
        }
    }
}
