package main

import "context"

func codecRows() []row {
	codec := func(name string, ours func() *contender, peers func() []*contender, goal target) row {
		return row{name, func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, ours(), comparison{peers: peers(), target: goal})
		}}
	}
	return []row{
		codec("parse/Snowflake44", parseSnowflake44, peerParsers, 1.3),
		codec("parse/Suid", parseSuid, peerParsers, 1.3),
		codec("parse/Token", parseToken, peerParsers, 1),
		codec("parse/RONUUID", parseRONUUID, peerParsers, 1),
		codec("append/Snowflake44", appendSnowflake44, peerAppenders, 1.3),
		codec("append/Suid", appendSuid, peerAppenders, 1.3),
		codec("append/Token", appendToken, peerAppenders, 1),
		codec("append/RONUUID", appendRONUUID, peerAppenders, 1),
	}
}
