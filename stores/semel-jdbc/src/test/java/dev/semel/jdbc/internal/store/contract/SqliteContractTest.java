package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class SqliteContractTest extends StoreContract {
    @TempDir
    static Path directory;

    @Override
    protected Store openStore() {
        return JdbcStore.sqlite(directory.resolve("semel.db"));
    }
}
