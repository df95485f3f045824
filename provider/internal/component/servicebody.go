package component

// A serviceBody is a service as hcloud's resource takes it, and as the API does.
type serviceBody struct {
	ListenPort      int    `pulumi:"listenPort" json:"listen_port"`
	Protocol        string `pulumi:"protocol" json:"protocol"`
	DestinationPort int    `pulumi:"destinationPort" json:"destination_port"`
	ProxyProtocol   bool   `pulumi:"proxyprotocol" json:"proxyprotocol"`
	HealthCheck     struct {
		Protocol string `pulumi:"protocol" json:"protocol"`
		Port     int    `pulumi:"port" json:"port"`
		Interval int    `pulumi:"interval" json:"interval"`
		Timeout  int    `pulumi:"timeout" json:"timeout"`
		Retries  int    `pulumi:"retries" json:"retries"`
		HTTP     *struct {
			Domain      string   `pulumi:"domain" json:"domain"`
			Path        string   `pulumi:"path" json:"path"`
			Response    string   `pulumi:"response" json:"response"`
			StatusCodes []string `pulumi:"statusCodes" json:"status_codes"`
			TLS         bool     `pulumi:"tls" json:"tls"`
		} `pulumi:"http" json:"http,omitempty"`
	} `pulumi:"healthCheck" json:"health_check"`
	HTTP *struct {
		CookieName     string  `pulumi:"cookieName" json:"cookie_name"`
		CookieLifetime int     `pulumi:"cookieLifetime" json:"cookie_lifetime"`
		Certificates   []int64 `pulumi:"certificates" json:"certificates,omitempty"`
		RedirectHTTP   bool    `pulumi:"redirectHttp" json:"redirect_http"`
		StickySessions bool    `pulumi:"stickySessions" json:"sticky_sessions"`
		TimeoutIdle    int     `pulumi:"timeoutIdle" json:"timeout_idle"`
	} `pulumi:"http" json:"http,omitempty"`
}
