package dev.semel.jdbc.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTextTest {
    private static final long SEED = 20_270_104;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "\n  insert into t values ('commit');",
                "/* a note */ UPDATE t SET a = 1; DELETE FROM t",
                "(SELECT 1) UNION (SELECT 2)",
                "WITH a AS (SELECT 1) SELECT * FROM a"
            })
    void queriesAndWritesStayInTheTransaction(String sql) {
        assertThat(SqlText.staysInTransaction(sql)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMMIT",
                "CALL settle()",
                "{call settle()}",
                "TRUNCATE t",
                "SET autocommit = 1",
                "-- select \nCOMMIT",
                "/*! COMMIT */",
                "/*M! COMMIT */",
                "/* /* */ SELECT */ COMMIT",
                "/*/ SELECT */ COMMIT",
                "/* never closed",
                "selected: BEGIN NOT ATOMIC END"
            })
    void anythingElseMayEndIt(String sql) {
        assertThat(SqlText.staysInTransaction(sql)).isFalse();
    }

    @Test
    void tellsARollbackFromOneToASavepoint() {
        assertThat(List.of("ROLLBACK", " rollback work; COMMIT", "ABORT AND NO CHAIN\n"))
                .allMatch(SqlText::rollsBack);
        assertThat(List.of("ROLLBACK TO a", "ROLLBACK WORK\nTO SAVEPOINT a", "CALL note('; rollback')"))
                .noneMatch(SqlText::rollsBack);
    }

    @Test
    void noTextHidesACommitThatFollowsASemicolon() {
        List<String> parts = List.of("select ", "update ", "/*", "*/", "--", "\n", "'", "\\", "$$", ";", "(", "/", "*");
        Random random = new Random(SEED);
        for (int i = 0; i < 20_000; i++) {
            StringBuilder sql = new StringBuilder();
            random.ints(random.nextInt(8), 0, parts.size()).forEach(part -> sql.append(parts.get(part)));
            sql.append("; /* select */ COMMIT");
            random.ints(random.nextInt(4), 0, parts.size()).forEach(part -> sql.append(parts.get(part)));

            assertThat(SqlText.staysInTransaction(sql.toString()))
                    .as("seed %d: %s", SEED, sql)
                    .isFalse();
        }
    }
}
