/** Keeps Semel's records in a SQL database. */
module dev.semel.jdbc {
    requires transitive dev.semel;
    requires transitive java.sql;
    requires org.slf4j;
    requires static org.xerial.sqlitejdbc;

    exports dev.semel.jdbc;
    exports dev.semel.jdbc.guard;
    exports dev.semel.jdbc.internal.transaction to
            dev.semel.spring;

    provides dev.semel.internal.VendorErrors with
            dev.semel.jdbc.internal.dialect.DialectRegistry;
}
