package workload

import (
	"fmt"
	"strings"
)

// ShopConfig starts a server whose dump records how often each key is used.
var ShopConfig = []string{"--maxmemory", "64mb", "--maxmemory-policy", "volatile-lfu", "--latency-tracking", "no"}

// Shop is a small web shop on the day that its memory alarm went off. Since
// yesterday, gift notes have pushed carts out of their listpacks, task results
// have piled up without a TTL, and the order stream's consumer has stalled.
func Shop(w *Writer, _ float64) {
	shop{Writer: w, images: 14_000, users: 2600, sessions: 1300, sessionsKept: 37, tasks: 1100, pages: 150,
		prices: 3000, carts: 450, giftNotes: true, players: 5200, failedMails: 2400, orders: 2200, unacked: 1500}.write()
}

// ShopYesterday is the same shop a day before.
func ShopYesterday(w *Writer, _ float64) {
	shop{Writer: w, images: 13_600, users: 2550, sessions: 1250, sessionsKept: 31, tasks: 180, pages: 155,
		prices: 3000, carts: 420, players: 5100, failedMails: 2300, orders: 1400, unacked: 12}.write()
}

type shop struct {
	*Writer
	images, users, sessions, sessionsKept, tasks, pages  int
	prices, carts, players, failedMails, orders, unacked int
	giftNotes                                            bool
}

const (
	hour = 3600
	day  = 24 * hour
)

func (s shop) write() {
	for i, part := range []func(){
		s.imageOwners, s.accounts, s.logins, s.taskResults, s.pageCache, s.priceCache,
		s.shoppingCarts, s.bigKeys, s.orderStream, s.stock, s.rateLimits,
	} {
		s.reseed(uint64(i)) // so that both days share their names
		part()
	}
}

// use raises a key's LFU counter as that many reads would.
func (s shop) use(key string, reads int) {
	if reads > 0 {
		s.doEach(command{"TOUCH"}, reads, func(int) command { return command{key} })
	}
}

func (s shop) imageOwners() {
	for i := range s.images {
		s.do("SET", fmt.Sprint("img:", 1_100_000+i), 100_000+s.IntN(2500))
	}
}

func (s shop) accounts() {
	for i := range s.users {
		user, nick := fmt.Sprint("user:", 100_000+i), s.word()+fmt.Sprint(s.IntN(1000))
		s.do("MSET", user+":name", nick, user+":email", nick+"@example.com", user+":locale", s.oneOf("en-GB", "de-DE", "ja-JP"))
		s.use(user+":name", s.IntN(30))
	}
}

func (s shop) logins() {
	for i := range s.sessions {
		key := "session:" + s.hex(32)
		s.do("HSET", key, "user", 100_000+s.IntN(2500), "csrf", s.hex(24), "seen", s.now-s.Int64N(day),
			"agent", s.oneOf("Firefox/141 Linux", "Safari/18 iPhone", "Chrome/139 Android"))
		if ttl := s.between(hour, 14*day); i >= s.sessionsKept {
			s.do("EXPIRE", key, ttl)
		}
		s.use(key, s.IntN(400))
	}
}

func (s shop) taskResults() {
	for range s.tasks {
		id := s.uuid()
		s.do("SET", "celery-task-meta-"+id, fmt.Sprintf(
			`{"status": "SUCCESS", "result": {"thumbnails": [%s]}, "traceback": null, "children": [], "task_id": %q}`,
			strings.Repeat(`{"format": "webp", "fit": "cover", "quality": 80}, `, s.between(3, 12))+"null", id))
	}
}

func (s shop) pageCache() {
	for range s.pages {
		page := `<!doctype html><html lang="en"><body><ul class="products">`
		for range s.between(12, 60) {
			page += fmt.Sprintf(`<li class="product-card"><a class="product-card__link" href="/p/%d">%s</a></li>`, s.IntN(3000), s.words(2))
		}
		key := "cache_page_" + s.hex(32)
		s.do("SET", key, page+"</ul></body></html>", "EX", s.between(600, 6*hour))
		s.use(key, s.IntN(3000))
	}
}

// priceCache was warmed in one go, so it all expires in one second.
func (s shop) priceCache() {
	for i := range s.prices {
		key := fmt.Sprintf("product:%d:price", i)
		s.do("SET", key, fmt.Sprintf("%d.99", s.between(4, 180)), "EXAT", s.now+5*hour)
		s.use(key, s.IntN(120))
	}
}

func (s shop) shoppingCarts() {
	for i := range s.carts {
		key := fmt.Sprint("cart:", 1000+i)
		s.doEach(command{"HSET", key, "currency", "EUR"}, s.between(6, 20),
			func(int) command { return command{fmt.Sprint("sku:", s.IntN(3000)), s.between(1, 4)} })
		if note := s.words(16)[:s.between(65, 90)]; s.giftNotes && i%4 != 0 {
			s.do("HSET", key, "gift_note", note)
		}
		s.do("EXPIRE", key, s.between(day, 30*day))
		s.use(key, s.IntN(60))
	}
}

func (s shop) bigKeys() {
	s.doEach(command{"ZADD", "loyalty:leaderboard"}, s.players,
		func(i int) command { return command{s.IntN(50_000), fmt.Sprint("member:", 100_000+i)} })
	s.use("loyalty:leaderboard", 20_000)
	s.doEach(command{"RPUSH", "queue:mail:failed"}, s.failedMails, func(i int) command {
		return command{fmt.Sprintf(`{"job": %d, "template": "order-confirmation", "attempts": 5, "error": `+
			`"451 4.7.1 Greylisted, please try again later", "queue": "mail", "to": "%s@example.com"}`, i, s.word())}
	})
	s.doEach(command{"SADD", "newsletter:subscribers"}, 900, func(i int) command { return command{100_000 + i*2} })
}

func (s shop) orderStream() {
	const key, group = "orders:events", "fulfilment"
	var ids []string
	for i := range s.orders {
		ids = append(ids, fmt.Sprintf("%d-0", (s.now-int64(s.orders-i)*100)*1000+s.Int64N(1000)))
		s.do("XADD", key, ids[i], "order", 70_000+i, "state", s.oneOf("placed", "paid", "shipped"))
	}
	s.do("XGROUP", "CREATE", key, group, 0)
	s.do("XREADGROUP", "GROUP", group, "warehouse-1", "STREAMS", key, ">")
	s.doEach(command{"XACK", key, group}, s.orders-s.unacked, func(i int) command { return command{ids[i]} })
}

func (s shop) stock() {
	for i := range 600 {
		s.do("HSET", fmt.Sprintf("商品:%d:在庫", i), "東京", s.IntN(200), "大阪", s.IntN(200))
	}
}

func (s shop) rateLimits() {
	s.do("SELECT", 1)
	for i := range 500 {
		key := fmt.Sprintf("ratelimit:%s.%d", [...]string{"198.51.100", "203.0.113"}[i%2], 1+i/2)
		s.do("SET", key, s.between(1, 60), "EX", s.between(120, hour))
		s.use(key, s.IntN(200))
	}
}
