package dev.tenon.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * {@code mapPartitions} on rows in Spark's own format.
 *
 * <p>The public one turns every column into Java objects and back, which costs more than a small model does, and drops
 * the columns' metadata. This builds the same plan node with one struct as its object, so it is as lazy and streams too.
 */
final class InternalRows {
    private InternalRows() {}

    /** The rows that {@code function} is given may be reused, and those it gives must have the schema {@code result}. */
    @SuppressWarnings("unchecked") // the node's objects are the values of its child's column
    static Dataset<Row> mapPartitions(
            Dataset<?> frame, Function1<Iterator<InternalRow>, Iterator<InternalRow>> function, StructType result) {
        LogicalPlan packed = frame.toDF(positions(frame.schema()))
                .select(functions.struct(functions.col("*")))
                // Keeps the analyzer from adding a missing column to this one-column plan.
                .alias("tenon")
                .queryExecution()
                .analyzed();
        StructField[] fields = result.fields();
        String[] positions = positions(result);
        StructField[] numbered = new StructField[fields.length];
        Arrays.setAll(
                numbered, i -> DataTypes.createStructField(positions[i], fields[i].dataType(), fields[i].nullable()));
        Attribute row = DataTypeUtils.toAttribute(DataTypes.createStructField("row", new StructType(numbered), false));
        Column[] unpacked = new Column[fields.length];
        Arrays.setAll(
                unpacked, i -> functions.col("row").getField(positions[i]).as(fields[i].name(), fields[i].metadata()));
        Dataset<Row> mapped = org.apache.spark.sql.classic.Dataset.ofRows(
                        (SparkSession) frame.sparkSession(),
                        new MapPartitions(
                                (Function1<Iterator<Object>, Iterator<Object>>) (Object) function, row, packed))
                .select(unpacked);
        return createEmptyFrame(frame, result).union(mapped);
    }

    /**
     * No rows, under the input's own attributes. A union takes its attributes from its first side, so columns that refer
     * to the input still resolve; the optimizer then removes the union.
     */
    private static Dataset<Row> createEmptyFrame(Dataset<?> frame, StructType result) {
        List<Attribute> attributes = new ArrayList<>(
                CollectionConverters.asJava(frame.queryExecution().analyzed().output()));
        Arrays.stream(result.fields())
                .skip(attributes.size())
                .map(DataTypeUtils::toAttribute)
                .forEach(attributes::add);
        LocalRelation empty = new LocalRelation(
                CollectionConverters.asScala(attributes).toSeq(),
                CollectionConverters.asScala(List.<InternalRow>of()).toSeq(),
                frame.isStreaming(),
                Option.empty());
        return org.apache.spark.sql.classic.Dataset.ofRows((SparkSession) frame.sparkSession(), empty);
    }

    /** Names that stand in for the columns' own, which may repeat or hold dots. */
    private static String[] positions(StructType schema) {
        return IntStream.range(0, schema.size()).mapToObj(i -> "_" + i).toArray(String[]::new);
    }
}
