package kind

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// signInPage matches the host and path of a page that asks for a password.
var signInPage = regexp.MustCompile(
	`(?i)(^|[./_-])((service)?log[_-]?in|sign[_-]?in|oauth2?|authorize|saml2?|sso)($|[./_-])|^accounts\.google\.com/`)

// ParseStatuses reads HTTP statuses with commas or spaces between them, and returns each once, in order.
func ParseStatuses(text string) ([]int, error) {
	statuses := []int{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		status, err := strconv.Atoi(word)
		if err != nil || status < 200 || status > 599 {
			return nil, errors.New("must be numbers from 200 to 599, such as 302, 409")
		}
		statuses = append(statuses, status)
	}
	slices.Sort(statuses)
	return slices.Compact(statuses), nil
}

// Accepts reports whether an answer counts as delivered: any 2xx, or one of these statuses. A redirect to a sign-in
// page never does, since the app has then not seen the request.
func Accepts(response *http.Response, statuses []int) bool {
	return response.StatusCode/100 == 2 || slices.Contains(statuses, response.StatusCode) && !toSignIn(response)
}

// toSignIn reports whether an answer redirects to what looks like a sign-in page.
func toSignIn(response *http.Response) bool {
	to, err := response.Location()
	if err != nil || response.StatusCode/100 != 3 {
		return false
	}
	if to.Host == response.Request.URL.Host {
		return signInPage.MatchString(to.Path)
	}
	return signInPage.MatchString(to.Hostname() + to.Path)
}

// MayFollowWork reports whether a redirect may lead to the result of the request. Other redirects ask for the same
// request elsewhere, as from http to https.
func MayFollowWork(response *http.Response) bool {
	if response.StatusCode != http.StatusFound && response.StatusCode != http.StatusSeeOther {
		return false
	}
	to, err := response.Location()
	asked := response.Request.URL
	moved := err == nil && strings.Trim(to.Path, "/") == strings.Trim(asked.Path, "/") && to.RawQuery == asked.RawQuery
	return !moved && !toSignIn(response)
}

// answered judges an answer by its status. It does not say where a redirect leads, which may hold a token.
func answered(response *http.Response, accepted []int) Result {
	status := response.StatusCode
	name := strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
	result := Result{Status: status, Text: "Answered " + name + "."}
	if Accepts(response, accepted) {
		result.Outcome = Delivered
		return result
	}
	result.Err = errors.New("it answered " + name)
	switch {
	case toSignIn(response):
		result.Text += " It redirects to a sign-in page. Let this URL be reached without signing in."
	case MayFollowWork(response):
		result.Text += " Redirects are not followed. If the app has done its work by then, count this status as delivered."
		result.Redirect = status
	case status/100 == 3:
		result.Text += " Redirects are not followed: give the final URL."
	}
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		result.Text += " Check that both sides have the same secret."
	case http.StatusProxyAuthRequired:
		result.Text += " Check the user and password in ONCEOVER_FORWARD_PROXY."
	case http.StatusGone:
		result.Outcome = Gone
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		result.Unavailable = true
	}
	return result
}
