package main

import "testing"

const (
	tokenHeadings = "TEXT          STORED               RAW           PLACES  CODE_PAGE"
	adminRow      = "Admin         14988417             ADMIN         5       0"
	halloWeltRow  = "HalloWelt     717078092197928      HALLO_WELT    10      0"
)

func TestInspectShowsEveryField(t *testing.T) {
	for _, c := range []struct{ kind, id, headings, row, json string }{
		{
			"snowflake44", "2100917226765523696",
			"TEXT                 STORED               TIME                      RANDOM  GUID",
			"2100917226765523696  2100917226765523696  2026-12-25T10:00:00.123Z  236272  00000000-0000-0000-1d27-f5162bdb9af0",
			`{"text":"2100917226765523696","stored":"2100917226765523696","time":"2026-12-25T10:00:00.123Z","random":236272,"guid":"00000000-0000-0000-1d27-f5162bdb9af0"}`,
		},
		{
			"token", "HalloWelt",
			tokenHeadings,
			halloWeltRow,
			`{"text":"HalloWelt","stored":"717078092197928","raw":"HALLO_WELT","places":10,"code_page":0}`,
		},
		{
			"extended-token", "Utf8",
			tokenHeadings,
			"Utf8          3119765              UTF#B         5       0",
			`{"text":"Utf8","stored":"3119765","raw":"UTF#B","places":5,"code_page":0}`,
		},
		{
			"suid", "1l",
			"TEXT         STORED            BASE32       BLOCK          ID   SHARD  IS_BLOCK",
			"1l           1025              101          1              0    1      true",
			`{"text":"1l","stored":"1025","base32":"101","block":1,"id":0,"shard":1,"is_block":true}`,
		},
		{
			"ron", "1CQAneD+replica",
			"TEXT                     STORED                                TIME                      SEQUENCE  VERSION  VARIETY  VALUE       ORIGIN      MEANING",
			"1CQAneD+replica          004c68ac-a934-0000-2da9-d30b67940000  2016-05-27T10:50:41.832Z  0         event    0        1CQAneD     replica     calendar clock, trie-forked",
			`{"text":"1CQAneD+replica","stored":"004c68ac-a934-0000-2da9-d30b67940000","time":"2016-05-27T10:50:41.832Z","sequence":0,"version":"event","variety":0,"value":"1CQAneD","origin":"replica","meaning":"calendar clock, trie-forked"}`,
		},
	} {
		t.Run(c.kind, func(t *testing.T) {
			idmint("inspect", c.kind, c.id).wantOutput(t, joinLines(c.headings, c.row))
			idmint("inspect", c.kind, c.id, "--json").wantOutput(t, joinLines(c.json))
		})
	}
}

func TestInspectGoesOnAfterABadArgument(t *testing.T) {
	idmint("inspect", "token", "--stored", "--", "14988417", "-1", "717078092197928").want(t, result{
		status: 1,
		stdout: joinLines(tokenHeadings, adminRow, halloWeltRow),
		stderr: joinLines(`idmint: argument 2: invalid Token "-1": it is negative`),
	})
}

func TestInspectIgnoresStandardInputWhenGivenIDs(t *testing.T) {
	pipeInto("HalloWelt\n", "inspect", "token", "Admin").wantOutput(t, joinLines(tokenHeadings, adminRow))
}

func TestInspectRefusesAnUnknownKind(t *testing.T) {
	idmint("inspect", "uuid", "1").wantError(t, `unknown kind "uuid": use one of snowflake44, token, extended-token, suid, ron, or masked, before any ID`)
}

func TestInspectAlignsItsColumns(t *testing.T) {
	want := joinLines(
		"TEXT       STORED           RAW         PLACES  CODE_PAGE",
		"Größe      6255175          GRÖßE       5       0",
		`""         0                ""          0       0`,
		"HalloWelt  717078092197928  HALLO_WELT  10      0",
	)
	if got := idmint("inspect", "token", "Größe", "", "HalloWelt").output(t); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestAFieldThatAnIDLacksIsADashOrLeftOut(t *testing.T) {
	wantContains(t, idmint("inspect", "ron", "lww").output(t), "  -     -         name")
	wantContains(t, idmint("inspect", "ron", "lww", "--json").output(t), `0000","version":"name"`)
}

func TestArgumentsOfDigitsAloneGetANote(t *testing.T) {
	wantContains(t, idmint("inspect", "suid", "1091").stderr, "note: the digits were read as text")
	idmint("inspect", "suid", "1091", "1z4").output(t)
	idmint("inspect", "suid", "--text", "1091").output(t)
}
