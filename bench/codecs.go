package main

import "context"

func codecRows() []row {
	parse := func(name string, ours func() *contender, goal target) row {
		return row{"parse/" + name, func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, ours(),
				comparison{peerParsers(), goal, "each peer's usual text"},
				comparison{[]*contender{parseSnowflakeBase58()}, goal, "11 characters, with no check for overflow"})
		}}
	}
	appendText := func(name string, ours func() *contender, goal target) row {
		return row{"append/" + name, func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, ours(), comparison{peers: peerAppenders(), target: goal})
		}}
	}
	return []row{
		parse("Snowflake44", parseSnowflake44, 1.3),
		parse("Suid", parseSuid, 1.3),
		parse("Token", parseToken, 1),
		parse("RONUUID", parseRONUUID, 1),
		appendText("Snowflake44", appendSnowflake44, 1.3),
		appendText("Suid", appendSuid, 1.3),
		appendText("Token", appendToken, 1),
		appendText("RONUUID", appendRONUUID, 1),
	}
}
