package dev.semel.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.semel.redis.internal.routing.Address;
import dev.semel.redis.internal.routing.Topology;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://cache                       | cache    | 6379 | 0 | false |     |
            ' REDISS://my_cache:7000/ '         | my_cache | 7000 | 0 | true  |     |
            redis://[::1]:7000/3?               | ::1      | 7000 | 3 | false |     |
            redis://secret@cache                | cache    | 6379 | 0 | false |     | secret
            redis://:a%40b+c%25@cache           | cache    | 6379 | 0 | false |     | a@b+c%
            redis://app:a@b:c/d?e#f@cache/1     | cache    | 6379 | 1 | false | app | a@b:c/d?e#f
            rediss-cluster://app:pw@one,two:700 | one      | 6379 | 0 | true  | app | pw
            """)
    void aUrlGivesItsServerAndCredentials(
            String url, String host, int port, int database, boolean tls, String user, String password) {
        Topology topology = RedisUrl.of(url).topology();

        RedisURI uri = topology.uriOf(topology.seeds().get(0));

        assertThat(uri)
                .extracting(RedisURI::getHost, RedisURI::getPort, RedisURI::getDatabase, RedisURI::isSsl)
                .containsExactly(host, port, database, tls);
        assertThat(credentialsOf(uri).getUsername()).isEqualTo(user);
        assertThat(credentialsOf(uri).getPassword()).isEqualTo(password == null ? null : password.toCharArray());
    }

    @Test
    void sentinelsAndTheirPrimaryEachGetTheirOwnSettings() {
        Topology topology = RedisUrl.of("rediss-sentinel://:data@one,two:5000/4?sentinel-password=watch#main")
                .topology();

        RedisURI sentinel = topology.uriOf(new Address("two", 5000));
        RedisURI primary = topology.uriOf(new Address("three", 6379));

        assertThat(topology.seeds()).containsExactly(new Address("one", 26379), new Address("two", 5000));
        assertThat(credentialsOf(sentinel).getPassword()).isEqualTo("watch".toCharArray());
        assertThat(sentinel).extracting(RedisURI::getDatabase, RedisURI::isSsl).containsExactly(0, true);
        assertThat(credentialsOf(primary).getPassword()).isEqualTo("data".toCharArray());
        assertThat(primary).extracting(RedisURI::getDatabase, RedisURI::isSsl).containsExactly(4, true);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://:hunter2@cache                             | must start with redis://
            redis://app:hunter2                               | HOST:PORT
            redis://:hunter2@                                 | HOST:PORT
            redis://:hunter2@cache:70000                      | 1 to 65535
            redis://:hunter2%@cache                           | %25
            redis://:hunter2@one,two                          | several hosts
            redis://cache/hunter2                             | database must be a number
            redis://cache?password=hunter2                    | its options are
            redis://cache?hunter2                             | NAME=VALUE
            redis://cache?replicas=1&replicas=2               | once
            redis://cache?replicas=-1                         | replicas must be a number
            redis://cache?timeout=3                           | 500ms or 3s
            redis://cache?timeout=0s                          | 1 ms to 1 minute
            redis://cache?allow-eviction=yes                  | true or false
            redis://cache?prefix={hunter2}                    | key prefix
            redis://cache?ca-file=ca.pem                      | needs TLS
            rediss://cache?ca-file=missing.pem                | not a readable file
            redis-cluster://cache/1                           | only database 0
            redis-sentinel://:hunter2@one                     | name of the primary
            redis-sentinel://one?sentinel-password=a@hunter2#m | %40
            redis-sentinel://one?sentinel-password=a#hunter2#m | %23
            """)
    void aMalformedUrlGetsAdviceAndIsNotQuoted(String url, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedisStore.builder(url))
                .withMessageContaining(advice)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @Test
    void anOptionMayBeRepeatedWithTheSameValue() {
        assertThatNoException().isThrownBy(() -> RedisStore.builder("redis://cache?replicas=1&replicas=1"));
    }

    @Test
    void aMangledUrlIsReadOrRefusedWithoutShowingThePassword() {
        Random random = new Random(1);
        String noise = ":/@?#&=%,[] \n9";
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            StringBuilder url = new StringBuilder(
                    "redis-sentinel://app:hunter2@one:1,[::1]/2?timeout=1s&sentinel-password=hunter2#m");
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(url.length());
                url.replace(
                        at,
                        at + random.nextInt(2),
                        random.nextBoolean() ? "" : String.valueOf(noise.charAt(random.nextInt(noise.length()))));
            }
            try {
                RedisStore.builder(url.toString());
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageNotContaining("hunter2").hasNoCause();
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @SuppressWarnings("deprecation")
    private static RedisCredentials credentialsOf(RedisURI uri) {
        return uri.getCredentialsProvider().resolveCredentials().block();
    }
}
