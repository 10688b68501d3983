package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.proxy.ConfigFixture;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MisspeltVariablesTest extends ConfigFixture {

    @ParameterizedTest
    @CsvSource({
        "SEMEL_CREDENTIAL_HEADER, SEMEL_CREDENTIAL_HEADERS",
        "SEMEL_CREDENTIALS_HEADERS, SEMEL_CREDENTIAL_HEADERS",
        "SEMEL_CALLER_HEADERS, SEMEL_CALLER_HEADER",
        "SEMEL_CALLERHEADER, SEMEL_CALLER_HEADER",
        "SEMEL_CALLER, SEMEL_CALLER_HEADER",
        "SEMEL_HEADER_CALLER, SEMEL_CALLER_HEADER",
        "semel_caller_header, SEMEL_CALLER_HEADER",
        "SEMEL_CALLER-HEADER, SEMEL_CALLER_HEADER",
        "SEMEL_PROXY_CALLER_HEADER, SEMEL_CALLER_HEADER",
        "SEMEL_HTTP_REQUIRE_KEY, SEMEL_REQUIRE_KEY",
        "SEMLE_STORE, SEMEL_STORE",
        "SEMEL_STROE, SEMEL_STORE",
        "SEMEL_STORE_URL, SEMEL_STORE",
        "SEMEL_RETENSION, SEMEL_RETENTION",
        "SEMEL_ADMIN_TOKEN_FILE, SEMEL_ADMIN_TOKEN",
        "SEMEL_FINGERPRINT_HEADER, fingerprint-headers in the --config file",
        "SEMEL_TLS_CERTIFICATES, tls-certificate in the --config file",
        "SEMEL_KEY_POINTER, key-pointer in the --config file"
    })
    void aNearMissOfANameStopsStartUp(String variable, String meant) {
        variables.put(variable, "hunter2");

        assertThat(check(UPSTREAM).usageError())
                .startsWith("semel: " + variable)
                .contains(meant)
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SEMEL_PORT",
                "SEMEL_ADMIN_PORT",
                "SEMEL_STORE_PORT",
                "SEMEL_CREDENTIAL_HEADERS_PORT",
                "SEMEL_SERVICE_HOST",
                "SEMEL_SERVICE_PORT",
                "SEMEL_SERVICE_PORT_ADMIN",
                "SEMEL_STORE_SERVICE_HOST",
                "SEMEL_PORT_8080_TCP",
                "SEMEL_ADMIN_PORT_8081_TCP_ADDR",
                "SEMEL_TEST_POSTGRESQL",
                "SEMEL_TEST_STORE",
                "SEMEL_SERVERS_DIR",
                "SEMEL_HEADER",
                "SEMEL_TIMEOUT",
                "SEMEL_HOME",
                "SEMEL_PATH",
                "SEMEL_RELEASE",
                "SEMEL_VERSION",
                "SEMEL_STORE_PASSWORD",
                "SEMEL_JDBC_TABLE_PREFIX",
                "SHELL",
                "STORE",
                "SERVER_CONFIG"
            })
    void aVariableOfKubernetesOrOfAnotherCommandOrProgramIsLeftAlone(String variable) {
        variables.put(variable, "tcp://10.0.0.1:8080");

        assertThat(check(UPSTREAM).lines()).contains("Every other request");
    }

    @Test
    void aLongerNameIsLeftAloneOnceTheSettingIsGivenAndAnEmptyVariableIsUnset() {
        variables.putAll(Map.of("SEMEL_STORE_URL", "memory:", "SEMEL_CALLER_HEADERS", ""));

        assertThat(check(UPSTREAM, "--store", "memory:").lines()).contains("Every other request");
    }

    @Test
    void everyCommandChecksItsOwnNamesButStillGivesHelp() {
        Map<String, String> misspelt = Map.of("SEMEL_STOR", "memory:");

        assertThat(Run.semel(misspelt, "keys", "list").usageError()).contains("SEMEL_STORE");
        assertThat(Run.semel(misspelt, "keys", "list", "--help").lines()).isNotEmpty();
        assertThat(Run.semel(misspelt, "id", "decode", "1").lines()).isNotEmpty();
    }
}
