package dev.semel.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    @ParameterizedTest
    @CsvSource({"500ms,PT0.5S", "30s,PT30S", "5m,PT5M", "24h,PT24H", "7d,P7D", "0,PT0S", "' 30S\r',PT30S"})
    void readsDurations(String text, Duration duration) {
        assertThat(FlagValues.duration(text)).isEqualTo(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "s", "-1s", "1.5h", "1h30m", "1w", "99999999999999999999d"})
    void refusesWhatIsNotADuration(String text) {
        assertThatThrownBy(() -> FlagValues.duration(text)).isInstanceOf(UsageException.class);
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0:80,0.0.0.0,80", "[::1]:0,::1,0", "localhost:1,localhost,1", ":9,127.0.0.1,9", "9,127.0.0.1,9"})
    void readsAddressesAndKeepsToLoopbackUnlessAHostIsNamed(String text, String host, int port) {
        assertThat(ListenAddress.parse(text)).isEqualTo(new ListenAddress(host, port));
    }
}
