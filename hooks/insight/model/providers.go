package model

// Provider is a known service, with the settings that fit its free tier. docs/guides/summaries.md has the same table.
type Provider struct {
	Name, BaseURL, Model        string
	CallsPerMinute, CallsPerDay int
	Note                        string
}

// Providers returns the known services. Their names and limits follow their documents, and change.
func Providers() []Provider {
	return []Provider{
		{"OpenRouter, free", "https://openrouter.ai/api/v1", "", 15, 50, "Choose a model whose name ends in :free."},
		{"Groq, free", "https://api.groq.com/openai/v1", "openai/gpt-oss-20b", 5, 200, "Set the reasoning effort to low: its free tokens run out before its requests do."},
		{"Gemini, free", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3.5-flash-lite",
			5, 20, "AI Studio shows the limits of your account."},
		{"OpenAI", "https://api.openai.com/v1", "gpt-4o-mini", 15, 50,
			"Each call is paid for, so the calls a day are your budget."},
		{"Ollama", "http://127.0.0.1:11434/v1", "llama3.2", 0, 0, "It needs no key, and nothing leaves your network."},
		{"llama.cpp", "http://127.0.0.1:8080/v1", "local", 0, 0, "It needs no key and takes any name, and nothing leaves your network."},
	}
}
